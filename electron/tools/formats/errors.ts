/** The message is a sentence that says why something has no form on the other side. */
export class UntranslatableError extends Error {}

/** The tool would let an agent or a server do more than it may here, so a copy that is there should not stay either. */
export class LostLimitError extends UntranslatableError {}

export function unlessUntranslatable<T>(translate: () => T): T | undefined {
  try {
    return translate();
  } catch (error) {
    if (error instanceof UntranslatableError) return undefined;
    throw error;
  }
}
