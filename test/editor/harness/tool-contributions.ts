import { TOOLS } from '../../../src/operations/tools';

/** What package.json must declare for the core's tools. */
export function toolContributions(): object[] {
  return TOOLS.map(({ name, title, description, inputSchema }) => ({
    name,
    displayName: title,
    toolReferenceName: name,
    canBeReferencedInPrompt: true,
    icon: '$(history)',
    tags: ['ctx'],
    userDescription: `Ctx: ${title}`,
    modelDescription: description,
    inputSchema,
  }));
}
