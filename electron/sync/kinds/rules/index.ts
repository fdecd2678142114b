// A rule reaches a tool in a file of its own, in the tool's instructions, or through a file that it reads anyway.
import path from 'node:path';
import { normalizeId } from '../../../formats/names.ts';
import { isInsideAny } from '../../../fs/confinement.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { RULE_FORMATS, type Rule, readRule, withoutSpacing } from '../../../tools/formats/rules.ts';
import { readInstructions } from '../../../tools/read/instructions.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { entriesById } from '../../entries.ts';
import { assertExportable, leadsIntoAgents, nativeTarget } from '../common.ts';
import { repositoryFileOf } from '../instructions/contents.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { isInstructions, ruleFiles } from './files.ts';
import { importableOf, lostLinks } from './import.ts';
import { ruleIndex } from './index-block.ts';
import { hasRuleFiles, listedIn, type Placement, placementsFor } from './placement.ts';

type Entry = SyncedEntry<'rule'>;

/** OpenCode's list may name any file of the project, so an export never writes or removes one. */
function listedRules(context: SyncContext, tool: CodingTool, entries: ReadonlyMap<string, Entry>) {
  const { teamLoading } = context;
  const ruleFolders = Object.values(context.tools).flatMap(({ paths }) => paths.rules ?? []);
  const bodyOf = (file: string) => {
    const format = RULE_FORMATS['claude-code'];
    const text = readInstructions(file, context.files) ?? '';
    return format ? readRule(format, text).rule.body : text;
  };
  const agrees = (entry: Entry, file: string) => withoutSpacing(bodyOf(file)) === withoutSpacing(entry.fields.body);

  const copies = [...listedIn(context, tool).values()]
    .filter(({ path: file }) => !isInstructions(context, file) && !isInsideAny(file, [context.folder, ...ruleFolders]))
    .map(
      ({ name, path: file, isUnopened }): Copy<Entry> => ({
        id: normalizeId(name),
        spelling: name,
        path: file,
        fingerprint: () => undefined,
        remove() {},
        toImportable() {
          if (isUnopened)
            throw new UntranslatableError('It is on the web or outside the repository, and was not opened.');
          if (leadsIntoAgents(context, file)) return undefined;
          const rule: Rule = { trigger: 'always_on', description: '', globs: [], body: bodyOf(file) };
          return importableOf(context, {
            file,
            name,
            rule,
            dropped: lostLinks(context, rule.body, file, path.join(context.folder, 'rules', `${name}.md`)),
            whyNotAdopted: `${tool.name} lists it under "instructions", and an export does not write to such a file.`,
            existing: entries.get(normalizeId(name)),
            expected: (entry) => ({ ...rule, body: entry.fields.body }),
            isSameAs: (entry) => agrees(entry, file),
          });
        },
      }),
    );

  function detailOf(entry: Entry, file: string): string {
    const said = `${tool.name} reads ${teamLoading.shown(file)} with every request, since "instructions" lists it.`;
    if (isInsideAny(file, ruleFolders) || agrees(entry, file)) return said;
    throw new UntranslatableError(`${said} That file has another text. Update it, or take it off the list.`);
  }
  return { copies, detailOf };
}

export function ruleSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { records } = context;
  const entries = entriesById(context.entries, 'rule');
  const format = RULE_FORMATS[tool.id];
  const files = format && hasRuleFiles(tool) ? ruleFiles(context, tool, format, entries) : undefined;
  const index = format?.hasOnRequest ? undefined : ruleIndex(context, tool, entries);
  const listed = listedRules(context, tool, entries);
  const own = [...(files?.copies ?? []), ...(index?.copies ?? [])];
  const copiesById = Map.groupBy(own, ({ id }) => id);
  const shown = (file: string) => context.teamLoading.shown(file);

  function targetBy(placement: Placement, entry: Entry): ExportTarget {
    if (placement.by === 'index' && index)
      return index.targetOf(
        entry,
        placement.listed ? { ...placement, why: listed.detailOf(entry, placement.listed) } : placement,
      );
    if (placement.by === 'file' && files) {
      const target = files.targetOf(entry, placement.isShared);
      const second = placementsFor(context, tool).secondFileOf(tool, entry);
      const detail = second && `${tool.name} reads ${shown(second)} too, and so gets it twice. Delete its own file.`;
      return target.match === 'same' && detail ? { ...target, detail } : target;
    }
    if (placement.by === 'none' || placement.by === 'file' || placement.by === 'index')
      throw new UntranslatableError(
        placement.by === 'none' ? placement.why : `${tool.name} keeps no rules in this scope.`,
      );
    const target = nativeTarget(placement.file);
    if (placement.by === 'native') return target;
    if (placement.by === 'list')
      return { ...target, match: 'elsewhere', detail: listed.detailOf(entry, placement.file) };
    // Where the instructions say the same, a copy in that very file is a second one too.
    const isSecond = placement.why && copiesById.get(entry.id)?.[0]?.path === placement.file;
    return {
      ...target,
      match: 'elsewhere',
      detail: placement.why,
      ...(isSecond && { path: entry.source.path, verdict: () => undefined }),
    };
  }

  /** A rule whose trigger changes may move between a file and the index. Its old copy goes, but no edit with it. */
  function withMove(target: ExportTarget, entry: Entry): ExportTarget {
    function isLeft({ path: file }: Copy<Entry>): boolean {
      if (files && isInsideAny(file, tool.paths.rules ?? [])) return files.isLoaded(entry.id);
      // AGENTS.md may serve a tool outside the team.
      const isInUse = file === repositoryFileOf(context) && index?.isCurrent(entry, file);
      return !isInUse && !placementsFor(context, tool).isNeededBesides(tool, entry, file);
    }
    const old = copiesById.get(entry.id)?.find((copy) => copy.path !== target.path && isLeft(copy));
    if (!old || target.match === 'native' || target.match === 'elsewhere') return target;
    const location = { kind: entry.kind, id: entry.id, path: old.path };
    const write = () => {
      old.remove();
      records.record(location, undefined);
      target.write();
    };
    if (records.matches(location, old.fingerprint()) && !old.hasAdditions?.())
      return { ...target, match: target.match === 'same' ? 'absent' : target.match, detail: undefined, write };
    const detail = `It now belongs in ${shown(target.path)}, but its copy in ${shown(old.path)} is not as Dotdeck wrote it.`;
    return { ...target, match: 'different', fingerprint: undefined, detail, write };
  }

  function targetOf(entry: Entry): ExportTarget {
    assertExportable(entry.fields.body);
    return withMove(targetBy(placementsFor(context, tool).placementOf(tool, entry), entry), entry);
  }

  return {
    copies: [...own, ...listed.copies],
    problems: [...(files?.problems ?? []), ...(index?.problems ?? [])],
    targetOf,
  };
}
