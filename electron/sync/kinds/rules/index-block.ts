// A tool that has no file for a rule gets it in its instructions: as its text, or as a line that says when to read it.
import path from 'node:path';
import { memoize } from '../../../base/collections.ts';
import { type BlockRule, editRuleBlock, readRuleBlock } from '../../../formats/rule-block.ts';
import { relativeWithSlashes } from '../../../fs/paths.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { type Rule, withoutSpacing } from '../../../tools/formats/rules.ts';
import { inFile, readEach } from '../../../tools/read/files.ts';
import { listInstructions, readInstructions } from '../../../tools/read/instructions.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { editText } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Copy, ExportTarget } from '../kind-syncer.ts';
import { importableOf, lostLinks } from './import.ts';
import type { Placement } from './placement.ts';

type Entry = SyncedEntry<'rule'>;

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

function lineOf({ base, scope }: SyncContext, { fields: { trigger, globs, description }, source }: Entry): string {
  const file = `\`${scope === 'global' ? '~/' : ''}${relativeWithSlashes(base, source.path)}\``;
  if (trigger === 'always_on') return `Before any task, read ${file}.`;
  if (trigger === 'glob') return `For ${globs.map((glob) => `\`${glob}\``).join(', ')}, read ${file}.`;
  if (trigger === 'manual' || !description) return `Only when asked for it, read ${file}.`;
  return `When this is relevant (${oneLine(description)}), read ${file}.`;
}

/** The result is what a line says of its rule. It is undefined for one that was put in other words. */
function scopeIn(line: string): Partial<Rule> | undefined {
  const when = /^(.*), read `[^`]+`\.$/.exec(oneLine(line))?.[1] ?? '';
  if (when === 'Before any task') return { trigger: 'always_on', globs: [] };
  if (when === 'Only when asked for it') return { trigger: 'manual', globs: [] };
  const description = /^When this is relevant \((.+)\)$/.exec(when)?.[1];
  if (description) return { trigger: 'model_decision', description, globs: [] };
  const globs = /^For `(.+)`$/.exec(when)?.[1]?.split('`, `');
  return globs?.every((glob) => !glob.includes('`')) ? { trigger: 'glob', globs } : undefined;
}

const fingerprintOfRule = ({ isWhole, text }: BlockRule) =>
  fingerprintOf(isWhole ? { text: withoutSpacing(text) } : { line: oneLine(text) });

const pendingChanges = new WeakMap<() => void, Map<string, BlockRule | null>>();

/** The file is parsed and written once for all of its rules. */
function change(context: SyncContext, file: string, id: string, rule: BlockRule | null): void {
  const { builder, pendingEdits } = context;
  const key = `rules ${file}`;
  const waiting = pendingEdits.get(key);
  const changes = (waiting && pendingChanges.get(waiting)) ?? new Map<string, BlockRule | null>();
  changes.set(id, rule);
  if (waiting) return;
  const flush = () => {
    editText(context, file, (text) => editRuleBlock(text, changes));
    if (!builder.readText(file)?.trim() && builder.state(file).type === 'file') builder.remove(file);
  };
  pendingEdits.set(key, flush);
  pendingChanges.set(flush, changes);
}

export function ruleIndex(context: SyncContext, tool: CodingTool, entries: ReadonlyMap<string, Entry>) {
  const rulesIn = memoize((file: string) =>
    inFile(file, () => readRuleBlock(readInstructions(file, context.files) ?? '').rules),
  );

  const wantedOf = (entry: Entry, isWhole: boolean): BlockRule => ({
    name: entry.spelling,
    isWhole,
    text: isWhole ? entry.fields.body : lineOf(context, entry),
  });

  /** The copy says what the entry does, whether as a text or as a line. */
  const agrees = (entry: Entry, copy: BlockRule) =>
    (!copy.isWhole || entry.fields.trigger === 'always_on') &&
    fingerprintOfRule(wantedOf(entry, copy.isWhole)) === fingerprintOfRule(copy);

  function copyOf(file: string, id: string, copy: BlockRule): Copy<Entry> {
    return {
      id,
      spelling: copy.name,
      path: file,
      fingerprint: () => fingerprintOfRule(copy),
      remove: () => change(context, file, id, null),
      toImportable() {
        const existing = entries.get(id);
        // A line whose file has gone holds nothing to import.
        if (existing ? agrees(existing, copy) : !copy.isWhole) return undefined;
        const said = copy.isWhole ? { trigger: 'always_on' as const, globs: [], body: copy.text } : scopeIn(copy.text);
        if (!said)
          throw new UntranslatableError("Its line was put in other words. Make that change in the rule's file.");
        return importableOf(context, {
          file,
          name: copy.name,
          rule: { trigger: 'always_on', description: '', globs: [], body: '', ...existing?.fields, ...said },
          dropped: [],
          existing,
          expected: ({ fields }) => fields,
          isSameAs: (entry) => agrees(entry, copy),
        });
      },
    };
  }

  function targetOf(entry: Entry, { file, isWhole, why }: Extract<Placement, { by: 'index' }>): ExportTarget {
    const { trigger, body } = entry.fields;
    const [copy, wanted] = [rulesIn(file).get(entry.id), wantedOf(entry, isWhole)];
    if (!readRuleBlock(editRuleBlock('', new Map([[entry.id, wanted]]))).rules.has(entry.id))
      throw new UntranslatableError('Its name cannot stand in an index. Rename its file.');
    const fingerprints = { fingerprint: copy && fingerprintOfRule(copy), wanted: fingerprintOfRule(wanted) };
    const isSame = fingerprints.fingerprint === fingerprints.wanted;
    const lostScope = trigger === 'glob' ? 'globs' : 'trigger';
    return {
      path: file,
      match: !copy ? 'absent' : isSame ? 'same' : 'different',
      ...fingerprints,
      dropped: isWhole
        ? lostLinks(context, body, entry.source.path, file)
        : [`${lostScope} (a line in ${path.basename(file)} asks the model to read the rule)`],
      ...(isSame && why && { detail: `${why} A line of the index asks the model to read the rule.` }),
      write: () => change(context, file, entry.id, wanted),
    };
  }

  const files = [...listInstructions(tool, context.files).candidates, ...(tool.paths.fallbackInstructions ?? [])];
  const { found, problems } = readEach([...new Set(files)], (file) =>
    [...rulesIn(file)].map(([id, copy]) => copyOf(file, id, copy)),
  );
  const isCurrent = (entry: Entry, file: string) => {
    const copy = rulesIn(file).get(entry.id);
    return copy !== undefined && agrees(entry, copy);
  };
  return { copies: found, problems, targetOf, isCurrent };
}
