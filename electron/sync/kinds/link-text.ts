// Where Git makes no links, as on Windows by default, it writes a link's target into a plain file.
import path from 'node:path';
import { UntranslatableError } from '../../tools/formats/errors.ts';
import { ifReadable } from '../../tools/read/files.ts';
import type { SyncContext } from '../context.ts';

const MAX_LINK_BYTES = 1024;

/** The result is the target, for a file that holds nothing but a relative path. */
export function linkTextAt({ builder }: SyncContext, file: string): string | undefined {
  const text = ifReadable(() => {
    const state = builder.state(file);
    return state.type === 'file' && state.size <= MAX_LINK_BYTES ? builder.readText(file) : null;
  });
  return text && /^\.(?:\.|[\w-]*)\/[^\n]+$/.test(text) ? text : undefined;
}

/** To write over such a file would replace the link for everyone, at the next commit. */
export function assertNoLinkText(context: SyncContext, ...files: string[]): void {
  const file = files.find((each) => linkTextAt(context, each));
  if (file)
    throw new UntranslatableError(
      `${path.relative(context.base, file)} is a link that Git checked out as a text file. Set core.symlinks to true in Git, and check it out again.`,
    );
}
