// Tools read each other's files, so this file decides for the whole team where each tool gets each rule. It looks
// at the team and the repository alone, and the order in which the tools are exported changes nothing.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { OTHER_TOOL_IDS } from '../../../../shared/other-tools.ts';
import { memoize } from '../../../base/collections.ts';
import { splitBlock } from '../../../formats/exported-block.ts';
import { normalizeId } from '../../../formats/names.ts';
import { hasParagraphs } from '../../../formats/paragraphs.ts';
import { readRuleBlock } from '../../../formats/rule-block.ts';
import { isInside } from '../../../fs/confinement.ts';
import { RULE_FORMATS, withoutSpacing } from '../../../tools/formats/rules.ts';
import type { LoadedEntry } from '../../../tools/load/loader.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { readInstructions } from '../../../tools/read/instructions.ts';
import { listRules, ruleNameOf } from '../../../tools/read/rules.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import { loadingWith, PLACEHOLDER_FILE, type SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Loading } from '../../loading.ts';
import { repositoryFileOf } from '../instructions/contents.ts';
import { instructionsFileOf, usualFileOf } from '../instructions/placement.ts';

type Entry = SyncedEntry<'rule'>;

export type Placement =
  /** The tool has a file of its own for the rule. VS Code may read it too. */
  | { by: 'file'; isShared: boolean }
  /** The rule goes into the block in the tool's instructions, as its text or as a line. A `listed` file has it too. */
  | { by: 'index'; file: string; isWhole: boolean; why?: string; listed?: string }
  /** The tool reads the entry's own file, a file that its settings list, or one that is written for another tool. */
  | { by: 'native' | 'list' | 'other'; file: string; why?: string }
  | { by: 'none'; why: string };

export const hasRuleFiles = ({ id, paths }: CodingTool) => id in RULE_FORMATS && paths.rules !== undefined;
/** Cursor and VS Code have rules of every trigger, and so never need the index. */
const isEditor = ({ id }: CodingTool) => RULE_FORMATS[id]?.hasOnRequest === true;

/** The result is the text of `agents.md`, in which an import may have left the text of a rule. */
export const instructionsOf = ({ entries }: SyncContext) =>
  entries.flatMap((entry) =>
    entry.kind === 'instructions' && entry.status === 'effective' ? entry.fields.body : [],
  )[0];

/** The result lists what OpenCode's setting `instructions` brings in, by the ID that each would have as a rule. */
export function listedIn(context: SyncContext, tool: CodingTool): Map<string, LoadedEntry & { name: string }> {
  const { servers = [], moreServers = [] } = tool.paths;
  const hasList = (file: string) => ifReadable(() => context.files.readText(file))?.includes('"instructions"');
  const settings = tool.id === 'opencode' ? [...servers, ...moreServers].filter(hasList) : [];
  const listed = (settings.length > 0 ? context.teamLoading.entries(tool) : []).filter(
    ({ kind, state, importedBy, path }) =>
      kind === 'instructions' && isInUse(state) && settings.includes(importedBy ?? path),
  );
  return new Map(
    listed.map((entry) => {
      const names = path.relative(context.base, entry.path).split(path.sep);
      const below = names.findLastIndex((name) => /^(?:\.|rules$|instructions$)/.test(name) && name !== names.at(-1));
      const name = entry.importedBy ? ruleNameOf(names.slice(below + 1).join(path.sep)) : entry.id;
      return [normalizeId(name), { ...entry, name }];
    }),
  );
}

class RulePlacements {
  readonly #context: SyncContext;
  readonly #team: CodingTool[];
  readonly #instructions: string | undefined;
  readonly #repositoryFile: string | undefined;
  #probe: Loading | undefined;

  constructor(context: SyncContext, team: CodingTool[]) {
    this.#context = context;
    this.#team = team;
    this.#instructions = instructionsOf(context);
    this.#repositoryFile = context.scope === 'workspace' ? repositoryFileOf(context) : undefined;
    // The answers must be those of the disk before any tool's rules are written.
    for (const tool of Object.values(context.tools)) this.#ownFiles(tool);
  }

  placementOf(tool: CodingTool, entry: Entry): Placement {
    const { name } = tool;
    const { trigger, body } = entry.fields;
    const isOnRequest = trigger === 'model_decision' || trigger === 'manual';
    if (this.#isNative(tool, entry)) return { by: 'native', file: entry.source.path };
    const instructions = trigger === 'always_on' ? this.#instructionsFile(tool) : undefined;
    if (instructions && hasParagraphs(this.#instructions ?? '', body))
      return { by: 'other', file: instructions, why: `${name} gets its text with agents.md, which has it too.` };
    const listed = this.#listed(tool).get(entry.id);
    const inBlock = listed && this.#blockOf(this.#instructionsFile(tool)).get(entry.id);
    // A line that another tool needs in the same file must not pass for a second copy.
    if (listed && !inBlock && !this.isNeededBesides(tool, entry, this.#instructionsFile(tool) ?? ''))
      return { by: 'list', file: listed.path };

    const textSource = trigger === 'always_on' ? this.#textSources(entry).get(tool) : undefined;
    if (textSource && hasParagraphs(this.#ownTextOf(textSource), body))
      return { by: 'other', file: textSource, why: `${this.#shown(textSource)} has its text already.` };
    if (textSource && (isEditor(tool) || !this.#isSameFile(textSource, instructions)))
      return { by: 'other', file: textSource };
    if (textSource) return { by: 'index', file: instructions ?? textSource, isWhole: true };

    const { 'claude-code': claude, vscode } = this.#context.tools;
    const isShared = () => this.#team.includes(vscode) && !isOnRequest && this.#readsFileOf(vscode, claude, entry);
    const hasOwn = (each: CodingTool) => this.#ownFiles(each).has(entry.id);
    if (tool === vscode && !hasOwn(vscode) && this.#team.includes(claude) && isShared()) {
      const placement = this.placementOf(claude, entry);
      if (placement.by === 'file' || placement.by === 'native')
        return { by: 'other', file: this.#fileFor(claude, entry) };
    }
    if (hasRuleFiles(tool) && isEditor(tool)) return { by: 'file', isShared: false };
    if (isEditor(tool) || tool.importOnly) return { by: 'none', why: `${name} keeps no rules in files in this scope.` };
    const isBlocked = tool === claude && !hasOwn(claude) && hasOwn(vscode) && isShared();
    if (tool === claude && !isOnRequest && !isBlocked) return { by: 'file', isShared: isShared() };

    const file = this.#instructionsFile(tool);
    const refusal = file ? this.#whyNoIndex(file) : `${name} keeps no instructions in a file in this scope.`;
    if (!file || refusal) return { by: 'none', why: refusal ?? '' };
    const why = isBlocked
      ? `VS Code has its own file for it, and would read one in ${this.#shown(claude.paths.rules?.[0] ?? '')} as well.`
      : trigger === 'always_on'
        ? `A tool that reads ${this.#shown(file)} gets its text from another file.`
        : `${name} has no rules that apply only ${isOnRequest ? 'on request' : 'to some files'}.`;
    return { by: 'index', file, isWhole: false, why, listed: inBlock?.isWhole ? undefined : listed?.path };
  }

  /** Another tool of the team gets the rule from the block in this file. */
  isNeededBesides(tool: CodingTool, entry: Entry, file: string): boolean {
    return this.#team.some((other) => {
      const placement = other === tool ? undefined : this.placementOf(other, entry);
      return placement?.by === 'index' && this.#isSameFile(file, placement.file);
    });
  }

  /** The result is the file of Claude Code's from which VS Code gets a rule that it has a file for itself. */
  secondFileOf(tool: CodingTool, entry: Entry): string | undefined {
    const claude = this.#context.tools['claude-code'];
    const file = tool.id === 'vscode' ? this.#ownFiles(claude).get(entry.id) : undefined;
    return file && this.#reads(tool, file) ? file : undefined;
  }

  /** The result names, for each tool, the file of instructions from which it gets the text of a rule that is always on. */
  readonly #textSources = memoize((entry: Entry) => {
    const textSources = new Map<CodingTool, string>();
    const withFiles = Object.values(this.#context.tools).filter(hasRuleFiles);
    const files = this.#indexed().flatMap((tool) => this.#instructionsFile(tool) ?? []);
    // An export to a tool outside the team may have left the text in the file that most tools read.
    const left = this.#blockOf(this.#repositoryFile).get(entry.id);
    if (this.#repositoryFile && left?.isWhole && withoutSpacing(left.text) === withoutSpacing(entry.fields.body))
      files.push(this.#repositoryFile);
    for (const file of new Set(files)) {
      const readers = this.#whyNoIndex(file) ? [] : this.#readersOf(file);
      const willHaveFile = (tool: CodingTool) =>
        this.#ownFiles(tool).has(entry.id) ||
        (this.#team.includes(tool) && !readers.includes(tool) && !textSources.has(tool));
      const getsText = (tool: CodingTool) =>
        textSources.has(tool) ||
        this.#isNative(tool, entry) ||
        this.#listed(tool).has(entry.id) ||
        withFiles.some((owner) => willHaveFile(owner) && (owner === tool || this.#readsFileOf(tool, owner, entry)));
      if (!readers.some(getsText)) for (const tool of readers) textSources.set(tool, file);
    }
    return textSources;
  });

  readonly #indexed = () => this.#team.filter((tool) => !(tool.id in RULE_FORMATS) && !tool.importOnly);

  readonly #ownFiles = memoize((tool: CodingTool) => {
    const loaded = listRules(tool, this.#context.files).found.filter(({ isIgnored }) => !isIgnored);
    return new Map(loaded.map(({ id, file }) => [id, file]));
  });

  readonly #listed = memoize((tool: CodingTool) => listedIn(this.#context, tool));

  readonly #instructionsFile: (tool: CodingTool) => string | undefined = memoize((tool) => {
    const { builder, tools } = this.#context;
    // Only the export of agents.md leads a tool from its usual file to one that the team shares.
    const choose = this.#instructions ? instructionsFileOf : usualFileOf;
    const file = ifReadable(() => choose(this.#context, tool)) ?? tool.paths.instructions?.[0];
    // A new CLAUDE.md would hide the AGENTS.md that another tool is about to get.
    const isAwaited = (other: CodingTool) => this.#instructionsFile(other) === this.#repositoryFile;
    const isSpare = tool === tools['claude-code'] && file && !this.#instructions && !builder.exists(file);
    return isSpare && this.#indexed().some(isAwaited) ? this.#repositoryFile : file;
  });

  readonly #textOf = memoize((file: string | undefined) => {
    return (file && ifReadable(() => readInstructions(file, this.#context.files))) ?? '';
  });

  readonly #ownTextOf = memoize((file: string | undefined) => {
    return ifReadable(() => splitBlock(this.#textOf(file)).rest) ?? '';
  });

  readonly #blockOf = memoize((file: string | undefined) => {
    return ifReadable(() => readRuleBlock(this.#textOf(file)).rules) ?? new Map<string, never>();
  });

  readonly #whyNoIndex = memoize((file: string): string | undefined => {
    const context = this.#context;
    const { builder, realFolder, teamLoading } = context;
    if (isInside(ifReadable(() => builder.realPath(file)) ?? file, realFolder))
      return 'Its file of instructions is a link into .agents, where no rules are written.';
    // The export of agents.md makes the file in any case, and says what that hides.
    if (this.#instructions || builder.exists(file)) return undefined;
    const loading = loadingWith(context, [[file, PLACEHOLDER_FILE]]);
    for (const tool of this.#team.filter((each) => !isEditor(each))) {
      const hidden = loading
        .entries(tool)
        .find(({ hiddenBy, path }) => hiddenBy === file && teamLoading.takesInstructions(tool, path));
      if (hidden && teamLoading.hasOwnText(hidden.path))
        return `A new ${this.#shown(file)} would hide ${this.#shown(hidden.path)} from ${tool.name}. Import that file first.`;
    }
    return undefined;
  });

  readonly #readersOf = memoize((file: string) =>
    this.#team.filter(
      (tool) => (!isEditor(tool) && this.#isSameFile(file, this.#instructionsFile(tool))) || this.#reads(tool, file),
    ),
  );

  /** A tool's loader is asked only if the tool can read more than its own files. */
  readonly #bringsInFiles = memoize(
    (tool: CodingTool) =>
      this.#listed(tool).size > 0 ||
      (tool.paths.instructions ?? []).some((file) => /@\S{1,500}\.md/.test(this.#ownTextOf(file))),
  );

  #reads(tool: CodingTool, file: string): boolean {
    if (!isEditor(tool) && !this.#bringsInFiles(tool)) return false;
    const { builder, tools } = this.#context;
    this.#probe ??= loadingWith(
      this.#context,
      [
        ...new Set(this.#indexed().flatMap((each) => this.#instructionsFile(each) ?? [])),
        ...Object.values(tools).flatMap((each) => (hasRuleFiles(each) ? this.#fileFor(each) : [])),
      ].flatMap((each) => (builder.exists(each) ? [] : [[each, PLACEHOLDER_FILE]])),
    );
    return this.#probe.takesInstructions(tool, file);
  }

  #readsFileOf(tool: CodingTool, owner: CodingTool, { id }: Entry): boolean {
    const isPossible = (tool.id === 'vscode' && owner.id === 'claude-code') || this.#bringsInFiles(tool);
    return isPossible && this.#reads(tool, this.#ownFiles(owner).get(id) ?? this.#fileFor(owner));
  }

  /** With no entry, the result stands for any new file in the tool's folder. */
  #fileFor(tool: CodingTool, entry?: Entry): string {
    const name = `${entry?.spelling ?? 'new-rule'}${RULE_FORMATS[tool.id]?.suffix}`;
    return (entry && this.#ownFiles(tool).get(entry.id)) ?? path.join(tool.paths.rules?.[0] ?? '', name);
  }

  #isNative(tool: CodingTool, { id, source, realPath }: Entry): boolean {
    const own = this.#ownFiles(tool).get(id);
    if (own && ifReadable(() => this.#context.builder.realPath(own)) === realPath) return true;
    return this.#bringsInFiles(tool) && this.#reads(tool, source.path);
  }

  readonly #realPath = memoize((file: string) => ifReadable(() => this.#context.builder.realPath(file)) ?? file);

  #isSameFile(a: string, b: string | undefined): boolean {
    return b !== undefined && this.#realPath(a) === this.#realPath(b);
  }

  #shown(file: string): string {
    return this.#context.teamLoading.shown(file);
  }
}

const known = new WeakMap<SyncContext['entries'], Map<string, RulePlacements>>();

/** A tool outside the team gets the placements that it would have on joining. */
export function placementsFor(context: SyncContext, tool: CodingTool): RulePlacements {
  const ids = OTHER_TOOL_IDS.filter((id) => id === tool.id || context.team.includes(id));
  // Claude Code's file may be another once an earlier tool's export has made AGENTS.md.
  const key = `${ids} ${context.builder.exists(repositoryFileOf(context))}`;
  const byTeam = known.get(context.entries) ?? new Map<string, RulePlacements>();
  const placements =
    byTeam.get(key) ??
    new RulePlacements(
      context,
      ids.map((id) => context.tools[id]),
    );
  known.set(context.entries, byTeam.set(key, placements));
  return placements;
}
