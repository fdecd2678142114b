// `agents.md` goes into one file for each tool, between markers, and each file's own text can be imported into it.
import path from 'node:path';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { readEach } from '../../../tools/read/files.ts';
import { linkWrittenAsText, listInstructions } from '../../../tools/read/instructions.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Copy, KindSyncer } from '../kind-syncer.ts';
import { contentsOf, ID, isInAgentsFolder, ownLocationOf } from './contents.ts';
import { importableAddition, importableEdit } from './import.ts';
import { canonicalNamesOf, contentsIfReadable } from './placement.ts';
import { describeTextLink, replaceCopy, targetOf } from './target.ts';

type Entry = SyncedEntry<'instructions'>;

export function instructionSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const listing = listInstructions(tool, context.files);
  const spellingOf = (file: string) => path.relative(context.base, file);

  /** A file's own text is never Dotdeck's to remove. */
  const ownText = (file: string, toImportable: Copy<Entry>['toImportable']): Copy<Entry> => ({
    id: ownLocationOf(context, file).id,
    spelling: spellingOf(file),
    path: file,
    fingerprint: () => undefined,
    remove() {},
    toImportable,
  });

  function exportedIn(file: string): Copy<Entry>[] {
    const contents = contentsOf(context, file);
    if (!contents.fingerprint) return [];
    return [
      {
        id: ID,
        spelling: spellingOf(file),
        path: file,
        fingerprint: () => contents.fingerprint,
        remove() {
          // Where `agents.md` is switched off or gone, the file's own text is all that its tool has.
          const now = contentsOf(context, file);
          replaceCopy(context, tool, { ...now, isTaken: now.isWhole });
        },
        toImportable: () => importableEdit(context, contents),
      },
    ];
  }

  function copiesIn(file: string): Copy<Entry>[] {
    if (context.builder.readText(file) === null || isInAgentsFolder(context, file)) return [];
    const linked = linkWrittenAsText(file, context.files);
    if (!linked)
      return [...exportedIn(file), ownText(file, () => importableAddition(context, contentsOf(context, file)))];
    return [
      ownText(file, () => {
        throw new UntranslatableError(describeTextLink('It', path.basename(linked)));
      }),
    ];
  }

  const textLinks = listing.found.filter((file) => linkWrittenAsText(file, context.files));
  const own = [...new Set([...canonicalNamesOf(context, listing.found), ...textLinks])];
  const copies = readEach(own, copiesIn);
  // In a workspace, another tool's file may have the one copy that this tool reads.
  const others = (
    context.scope === 'workspace' ? canonicalNamesOf(context, tool.paths.sharedInstructions ?? []) : []
  ).filter((file) => !own.includes(file) && !isInAgentsFolder(context, file) && contentsIfReadable(context, file));
  return {
    copies: [...copies.found, ...others.flatMap(exportedIn)],
    problems: [...listing.problems, ...copies.problems],
    targetOf: (entry) => targetOf(context, tool, entry),
  };
}
