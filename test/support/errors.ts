import { expect } from 'vitest';

/**
 * `toThrow` takes this to match a `DotdeckError` by its code. `detail` is for what the code cannot tell, such as the
 * file that the message names, or which of several causes with one code it was.
 */
export function errorWithCode(code, detail?) {
  const message = detail instanceof RegExp ? expect.stringMatching(detail) : expect.stringContaining(detail ?? '');
  return expect.objectContaining({ code, message });
}
