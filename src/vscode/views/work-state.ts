import type { WorkState } from '../../continuity/work-state';
import type { Overview } from '../../operations/overview';
import type { Project } from '../project';
import { dotted, tooltip } from '../text';
import { age, fact, fileNodes, icon, itemNode, type Node, paged } from './node';

const STATUS_ICONS: Record<WorkState['status'], string> = {
  active: 'target',
  blocked: 'circle-slash',
  paused: 'debug-pause',
  done: 'pass',
};

export function workStateNodes(project: Project, { tasks, elsewhere }: Overview): Node[] {
  const nodes = paged(project, 'tasks', tasks, (task, index) => ({
    ...taskNode(project, task),
    expanded: index === 0,
  }));
  if (elsewhere.length === 0) return nodes;
  const children = paged(project, 'elsewhere', elsewhere, ({ id, task, branch }) => ({
    ...itemNode(project, id),
    text: task,
    description: branch ?? 'detached',
    icon: icon('target'),
    menu: 'task',
  }));
  return [
    ...nodes,
    { text: 'On other branches', description: String(elsewhere.length), icon: icon('git-branch'), children },
  ];
}

function taskNode(project: Project, task: WorkState): Node {
  const state = [
    task.status !== 'active' && task.status,
    task.origin && 'shared',
    task.landedFrom && `from ${task.landedFrom}`,
    age(task.updated),
  ];
  const description = dotted(...state);
  const editable = (field: string, rows: Node[], entry?: string): Node[] =>
    rows.map((row) => ({ ...row, root: project.root, item: task.id, field, entry, menu: 'field' }));
  return {
    ...itemNode(project, task.id),
    text: task.task,
    description,
    tooltip: tooltip(task.task, description),
    icon: icon(STATUS_ICONS[task.status]),
    menu: 'task',
    children: [
      ...editable('next', fact('Next', task.next, 'arrow-right', task.nextIsUnreviewed ? 'unreviewed' : undefined)),
      ...editable('hypothesis', fact('Hypothesis', task.hypothesis, 'lightbulb')),
      ...task.discarded.flatMap((text) => editable('discarded', fact('Ruled out', text, 'close'), text)),
      ...task.risks.flatMap((text) => editable('risks', fact('Risk', text, 'warning'), text)),
      ...task.verified.flatMap((text) => fact('Verified', text, 'check', 'claimed')),
      ...[...task.unverified, ...task.gaps].flatMap((text) => fact('Not verified', text, 'question')),
      ...fileNodes(project, task.files),
    ],
  };
}
