// Sync asks the tools' loaders, through this file, whether a tool loads what was exported to it.
import path from 'node:path';
import { isInUse, LOAD_STATES, type LoadedKind } from '../../shared/loading.ts';
import { hasOwnText } from '../formats/exported-block.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { normalizeId } from '../formats/names.ts';
import { readRuleBlock, splitRuleBlock } from '../formats/rule-block.ts';
import type { Overlay } from '../fs/read.ts';
import { type InspectOptions, startOf } from '../inspection/options.ts';
import { attempt, Files, type FilesOptions, type SharedContents } from '../tools/load/files.ts';
import { shownPath } from '../tools/load/folders.ts';
import { LOADERS } from '../tools/load/index.ts';
import type { LoadedEntry, Start } from '../tools/load/loader.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { SyncedEntry } from './entries.ts';

/** A verdict says why a tool does not load a copy as Dotdeck has it. */
export interface Verdict {
  /** A copy that is `waiting` loads once the user has trusted or approved it in the tool. One that is `partial` loads. */
  state: 'not-loaded' | 'waiting' | 'partial';
  reason: string;
}

interface Answer {
  entries: LoadedEntry[];
  /** The entries of one real file come in the order of their states, with the one that loads first. */
  byFile: Map<string, LoadedEntry[]>;
  whyStopped?: string;
}

const NO_ANSWER: Answer = { entries: [], byFile: new Map() };

const isProse = (kind: LoadedKind) => kind === 'instructions' || kind === 'rule';

/** A tool may take exported instructions as a rule that always applies, and a rule as a part of its instructions. */
const isKind = (entry: LoadedEntry, kind: LoadedKind) => entry.kind === kind || (isProse(kind) && isProse(entry.kind));

const asRuleBlock = (text: string) => attempt(() => readRuleBlock(text).rules).value;

const withFix = ({ reason, fix }: Pick<LoadedEntry, 'reason' | 'fix'>) =>
  fix ? `${reason} To fix it: ${fix.title}.` : reason;

/** The class holds what each tool would load on one state of the disk. No loader runs until it is asked. */
export class Loading {
  readonly #files: Files;
  readonly #start: Start;
  readonly #options: FilesOptions;
  readonly #answers = new Map<string, Answer>();

  private constructor(start: Start, options: FilesOptions) {
    this.#start = start;
    this.#options = options;
    this.#files = new Files(options);
  }

  static of(options: InspectOptions, shared?: SharedContents): Loading {
    const { start, repository, trustedRoots } = startOf(options);
    return new Loading(start, { repository, trustedRoots, within: options.within, hides: options.hides, shared });
  }

  /** The result asks with the same options about another state of the disk, and reads and parses no file again. */
  on(overlay: Overlay): Loading {
    return new Loading(this.#start, { ...this.#options, overlay });
  }

  /** The folder counts as trusted here, since trust differs from one machine to the next and an export must not. */
  entries(tool: CodingTool): readonly LoadedEntry[] {
    return this.#answer(tool, true).entries;
  }

  /** The result holds the tool's entries for this file, by whatever path it reaches it. */
  entriesAt(tool: CodingTool, file: string, kind: LoadedKind, assumeTrusted = true): LoadedEntry[] {
    const entries = this.#answer(tool, assumeTrusted).byFile.get(this.#files.realPath(file)) ?? [];
    return entries.filter((entry) => isKind(entry, kind));
  }

  takesInstructions(tool: CodingTool, file: string): boolean {
    return this.entriesAt(tool, file, 'instructions').some(({ state }) => isInUse(state));
  }

  shown(file: string): string {
    return shownPath(file, this.#start);
  }

  /** The result says why the tool does not look at this file at all. */
  whyIgnored(tool: CodingTool, file: string, kind: LoadedKind): string {
    const [folder, place] = [this.#start.cwd, this.shown(file)];
    const known = { kind, id: place, path: file, folder, place, owner: null };
    const own =
      tool.id === 'claude-desktop' ? undefined : LOADERS[tool.id].whyIgnored?.(known, this.#files, this.#start);
    return own ? withFix(own) : `${tool.name} does not read ${place}.`;
  }

  /** `at` is the tool's copy, which for a skill may be its folder. The result is undefined if the tool loads it. */
  verdictOn(tool: CodingTool, entry: SyncedEntry, at: string): Verdict | undefined {
    if (tool.id === 'claude-desktop' || entry.kind === 'hook') return undefined;
    // A command goes to Codex as a skill, which Cursor reads too.
    const isSkill = entry.kind === 'command' && path.basename(at) === 'SKILL.md' && tool.id !== 'claude-code';
    const kind = isSkill ? 'skill' : entry.kind;
    const file = entry.kind === 'skill' && this.#files.isFolder(at) ? path.join(at, 'SKILL.md') : at;
    const find = (assumeTrusted: boolean) => {
      const entries = this.entriesAt(tool, file, kind, assumeTrusted);
      const named = entries.find(({ id }) => normalizeId(id) === entry.id);
      return entry.kind === 'mcp-server' ? named : entries[0];
    };
    const found = find(true) ?? this.entriesAt(tool, file, 'settings').find(({ state }) => !isInUse(state));
    if (!found) return { state: 'not-loaded', reason: this.whyIgnored(tool, file, kind) };
    if (found.state === 'untrusted') return { state: 'waiting', reason: (find(false) ?? found).reason };
    if (!isInUse(found.state)) return { state: 'not-loaded', reason: withFix(found) };
    const { whyStopped } = this.#answer(tool, true);
    if (whyStopped) return { state: 'not-loaded', reason: whyStopped };
    if (entry.kind === 'instructions' && found.cut && found.cut.line <= this.#lastLineOf(entry.fields.body, file))
      return { state: 'not-loaded', reason: `The exported text is cut. ${withFix(found)}` };
    const ofRule = entry.kind === 'rule' ? this.#verdictOnRule(tool, entry, found) : undefined;
    if (ofRule) return ofRule;

    const recorded = this.#start.assumeTrusted ? undefined : find(false);
    if (recorded && !isInUse(recorded.state)) return { state: 'waiting', reason: recorded.reason };
    if (found.state === 'conflict') return { state: 'partial', reason: found.reason };
    if (entry.kind === 'command' && !isSkill && normalizeId(found.id).replaceAll('/', ':') !== entry.id)
      return { state: 'partial', reason: `${tool.name} calls it /${found.id}.` };
    if ((isSkill || (entry.kind === 'skill' && entry.fields.disableModelInvocation)) && found.state === 'loaded')
      return {
        state: 'partial',
        reason: `${tool.name} offers it to the model, though it is meant for the user alone.`,
      };
    return undefined;
  }

  /** The text is empty for a file that cannot be read. */
  textOf(file: string): string {
    return this.#files.read(file).value ?? '';
  }

  /** The file holds more than what Dotdeck exported to it. */
  hasOwnText(file: string): boolean {
    return hasOwnText(this.textOf(file));
  }

  /** The tool loads the file, but may cut the rule off, or apply it at other times than Dotdeck does. */
  #verdictOnRule({ name }: CodingTool, entry: SyncedEntry<'rule'>, found: LoadedEntry): Verdict | undefined {
    const { trigger, body } = entry.fields;
    const inBlock =
      found.kind === 'instructions' ? this.#files.parse(found.path, asRuleBlock).value?.get(entry.id) : undefined;
    if (found.cut && found.cut.line <= this.#lastLineOf(inBlock?.text ?? body, found.path, Boolean(inBlock)))
      return { state: 'not-loaded', reason: `The exported rule is cut. ${withFix(found)}` };
    if (inBlock) return undefined;
    if (found.kind === 'instructions' && !found.importedBy && this.#lastLineOf(body, found.path) === Infinity)
      return { state: 'not-loaded', reason: `${this.shown(found.path)} does not have it yet. Export to every tool.` };
    const isAsMeant =
      found.state === 'on-demand'
        ? trigger !== 'always_on' && (trigger === 'glob') === Boolean(found.globs)
        : trigger === 'always_on';
    const meant = { always_on: 'always', glob: 'to some files', model_decision: 'on request', manual: 'on request' };
    const reason = `It is meant to apply ${meant[trigger]}, which ${name} does not see. ${found.reason}`;
    return isAsMeant ? undefined : { state: 'partial', reason };
  }

  #lastLineOf(body: string, file: string, isInBlock = false): number {
    const text = toPlainText(this.textOf(file));
    const start = text.indexOf(body, isInBlock ? splitRuleBlock(text).before.length : 0);
    return start < 0 ? Infinity : text.slice(0, start + body.length).split('\n').length;
  }

  #answer({ id }: CodingTool, assumeTrusted: boolean): Answer {
    if (id === 'claude-desktop') return NO_ANSWER;
    const key = `${id} ${assumeTrusted}`;
    const known = this.#answers.get(key);
    if (known) return known;
    let asksAboutTrust = false;
    const { entries, whyStopped } = LOADERS[id].load(this.#files, {
      ...this.#start,
      get assumeTrusted() {
        asksAboutTrust = true;
        return assumeTrusted;
      },
    });
    const ranked = entries.toSorted((a, b) => LOAD_STATES.indexOf(a.state) - LOAD_STATES.indexOf(b.state));
    const answer = { entries, whyStopped, byFile: Map.groupBy(ranked, (entry) => this.#files.realPath(entry.path)) };
    this.#answers.set(key, answer);
    // A loader that never asked would give the same answer either way.
    if (!asksAboutTrust) this.#answers.set(`${id} ${!assumeTrusted}`, answer);
    return answer;
  }
}
