/** Where a record was found, when not in this machine's journal. It is never read from the record itself. */
export type Origin = 'git' | 'redis' | 'import' | `related-${string}`;

/** Stands for the checkout in every record that is shared, so that none can pose as one of this machine's. */
export const ELSEWHERE = 'elsewhere';

export function isRelated(origin: Origin | undefined): boolean {
  return origin?.startsWith('related-') ?? false;
}

/** The mark on an item that is not, or not wholly, this machine's own. Empty for the rest. */
export function markOfOrigin({ origin, amendedBy }: { origin?: Origin; amendedBy?: Origin }): string {
  if (!origin) return amendedBy ? 'updated elsewhere' : '';
  return isRelated(origin) ? `from repository ${origin.slice('related-'.length)}` : 'shared';
}
