/** OpenCode runs plugins in its own process. ctx's plugin hands over each handler's arguments, and its folder. */
import type { Adapter, AgentEvent, Payload } from './event';
import { fileEventOf, numberOf, objectOf, promptOf, textOf } from './fields';

const BUS_EVENTS: Record<string, AgentEvent> = {
  'session.created': { kind: 'start' },
  'session.idle': { kind: 'rest' },
  'session.deleted': { kind: 'end' },
};

export const opencode: Adapter = (event, payload) => {
  const [input, output] = [objectOf(payload.input), objectOf(payload.output)];
  const common = { session: textOf(input.sessionID), folder: textOf(payload.cwd), call: textOf(input.callID) };
  const answer = (text: string): string => text;
  switch (event) {
    case 'chat.message':
      return { ...common, event: promptOf(output.parts), answer };
    case 'tool.execute.after':
      return { ...common, event: toolEventOf(input, output), answer };
    case 'experimental.session.compacting':
      return { ...common, event: { kind: 'compact' } };
    case 'event': {
      const { type, properties } = objectOf(input.event);
      const { sessionID, info } = objectOf(properties);
      const known = Object.entries(BUS_EVENTS).find(([name]) => name === type)?.[1];
      return { ...common, session: textOf(sessionID, objectOf(info).id), event: known ?? { kind: 'other' } };
    }
    default:
      return undefined;
  }
};

function toolEventOf(input: Payload, output: Payload): AgentEvent {
  if (input.tool !== 'bash') return fileEventOf(textOf(input.tool) ?? '', input.args);
  const args = objectOf(input.args);
  return {
    kind: 'run',
    command: textOf(args.command),
    output: textOf(output.output) ?? '',
    exitCode: numberOf(objectOf(output.metadata).exit) ?? null,
    folder: textOf(args.workdir),
  };
}
