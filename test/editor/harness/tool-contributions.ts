import { listTools } from '../../../src/operations/tools';

/** What package.json must declare for the core's tools. */
export async function toolContributions(): Promise<object[]> {
  return (await listTools()).map(({ name, title, description, inputSchema }) => ({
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
