import type { HookFormat } from '../../../tools/formats/hook-formats.ts';
import { readHookFiles } from '../../../tools/read/hooks.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { leadsIntoAgents } from '../common.ts';
import { claudeSettingsTest, placeOf } from './claude-settings.ts';
import { type FoundHandler, type Group, groupHandlers, outputsOf, type Translation } from './groups.ts';
import { hasSecret, signaturesIn, signaturesOf, toFingerprint } from './signatures.ts';

export const HOLDS_SECRET = 'it holds a literal secret, which Dotdeck copies nowhere; use a variable';

/** The result is a clause that says why an export never changes or removes this handler. */
export function whyReadOnly(found: FoundHandler): string | undefined {
  if (hasSecret(found.handler)) return 'it holds a literal secret that may have no other copy; use a variable there';
  return found.path.endsWith('.toml')
    ? 'Dotdeck only reads the hooks in config.toml; move it to hooks.json'
    : undefined;
}

export type HookCopies = ReturnType<typeof readHookCopies>;

export function readHookCopies(context: SyncContext, tool: CodingTool, format: HookFormat, newFile: string) {
  const { records } = context;
  const read = readHookFiles(tool, context.files);
  const entries = context.entries.filter((entry) => entry.kind === 'hook');
  const place = placeOf(context, tool);
  const linked = read.found.filter((file) => leadsIntoAgents(context, file.path));
  const files = read.found.filter((file) => !linked.includes(file));
  const groups = groupHandlers({
    format,
    place,
    files,
    entries,
    records: files.flatMap((file) => records.inFile('hook', file.path).map((each) => ({ ...each, path: file.path }))),
  });
  const isShared = claudeSettingsTest(context, tool, format);
  const entrySignatures = signaturesOf(outputsOf([...groups.values()].flatMap(({ translations }) => translations)));

  /** The tool gets the `shared` translations from Claude Code's settings, and needs the `own` ones in a file of its own. */
  function splitBySource({ id, translations, found }: Group) {
    const present = signaturesOf(found);
    const shared = translations.filter(({ source }) => isShared(source, id));
    const canBeWritten = ({ source, outputs }: Translation) =>
      outputs.length > 0 && (outputs.every(({ signature }) => present.has(signature)) || !hasSecret(source));
    const rest = translations.filter((translation) => !shared.includes(translation));
    return {
      shared,
      own: rest.filter(canBeWritten),
      refused: rest.filter((translation) => !canBeWritten(translation)),
    };
  }

  function pathOf({ records, found }: Group): string {
    return records[0]?.path ?? found[0]?.path ?? newFile;
  }

  /** An entry may have gained a handler that the tool had already, for another hook. That is no edit of this copy. */
  function fingerprintOfCopy(group: Group): string | undefined {
    const { found, translations, records } = group;
    if (found.length === 0 || found.some((each) => each.isPrivate || whyReadOnly(each))) return undefined;
    const [present, wanted] = [signaturesOf(found), signaturesOf(outputsOf(translations))];
    const fits = (signatures: string[]) =>
      signatures.length > 0 &&
      signatures.every((signature) => present.has(signature)) &&
      [...present].every((signature) => signatures.includes(signature) || wanted.has(signature));
    return records.find(({ fingerprint }) => fits(signaturesIn(fingerprint)))?.fingerprint ?? toFingerprint(present);
  }

  return {
    context,
    tool,
    format,
    read,
    place,
    linked,
    files,
    groups,
    entrySignatures,
    isShared,
    splitBySource,
    pathOf,
    fingerprintOfCopy,
  };
}
