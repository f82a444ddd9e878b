import type { FailureRow, Overview } from '../../operations/overview';
import type { Project } from '../project';
import { tooltip } from '../text';
import { age, fact, fileNode, fileNodes, icon, itemNode, moreNode, type Node } from './node';

const SHOWN_TESTS = 5;

export function failureNodes(project: Project, { failures, totals, branch }: Overview): Node[] {
  const open = failures.filter(({ state }) => state === 'active').length;
  const nodes = failures.map((failure, index) => ({ ...failureNode(project, failure, branch), expanded: index === 0 }));
  return [
    ...nodes.slice(0, open),
    ...moreNode(totals.openFailures - open, 'ctx memory list --kind failure'),
    ...nodes.slice(open),
  ];
}

function failureNode(project: Project, failure: FailureRow, currentBranch: string | null): Node {
  const { message, file, line, tests, count, branch } = failure;
  const isOpen = failure.state === 'active';
  const facts = [
    isOpen ? failure.tool : 'resolved',
    count > 1 && `${count}×`,
    failure.flaky ? 'flaky' : isOpen && failure.returns > 0 && 'came back',
    branch !== currentBranch && branch && `on ${branch}`,
    age(failure.lastSeen),
  ];
  const description = facts.filter(Boolean).join(' · ');
  return {
    ...itemNode(project, failure.id),
    text: message,
    description,
    tooltip: tooltip(message, description, failure.command),
    icon: isOpen ? icon('error', 'testing.iconFailed') : icon('pass', 'testing.iconPassed'),
    menu: 'failure',
    children: [
      ...(file ? [fileNode(project, file, line)] : []),
      ...tests.slice(0, SHOWN_TESTS).flatMap((test) => fact('', test, 'beaker')),
      ...moreNode(tests.length - SHOWN_TESTS, 'tests'),
      ...fact('', failure.command, 'terminal', failure.folder === '.' ? undefined : `in ${failure.folder}`),
      ...fact('', failure.attempts, 'discard'),
      ...fact('', failure.fix, 'wrench'),
      ...fileNodes(
        project,
        failure.fixFiles.filter((fixed) => fixed !== file),
      ),
    ],
  };
}
