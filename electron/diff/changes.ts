// This file decides which entries were added, removed or changed, and says how.

import path from 'node:path';
import { isRuleList } from '../../shared/audit-text.ts';
import { count, listOf } from '../../shared/count.ts';
import { isInUse, type LoadState } from '../../shared/loading.ts';
import { unique, without } from '../base/collections.ts';
import { startsWithPath } from '../formats/values.ts';
import { isInside } from '../fs/confinement.ts';
import { EACH_CALL } from '../tools/audit/item.ts';
import { isKeyForAgents, parserOf } from '../tools/load/entry-keys.ts';
import { relativeName } from '../tools/load/folders.ts';
import { describeFault, describeNeighbours, isSameFile, isThere, namesBelow, textOf } from './compare-files.ts';
import {
  changedFrontMatter,
  changedKeys,
  countLines,
  describeKeys,
  describeTexts,
  digestOf,
  type KeyChange,
} from './compare-values.ts';
import { keyOf, type SideEntries, type SideEntry, type Use } from './entries.ts';
import { liftedLimits } from './limits.ts';
import {
  type Change,
  type Detail,
  detail,
  detailOn,
  howOf,
  inToolOrder,
  type Run,
  type ToolId,
  toolName,
} from './report.ts';
import { describeDefinitions, describeScripts, latestOf, type Pair, toolsOf } from './runs.ts';
import type { Side, Sides } from './sides.ts';

export interface Comparison extends Sides {
  was: SideEntries;
  is: SideEntries;
  pairs: Pair[];
  /** Only of these tools is it told that an entry starts or stops loading. */
  present: readonly ToolId[];
}

/** A file that is named after one of these kinds has a folder of its own, and all in it is part of the entry. */
const FOLDER_KINDS = ['skill', 'agent', 'task'];

const NEW_STATES: Partial<Record<LoadState, string>> = {
  loaded: 'now loaded by',
  'on-demand': 'now loaded on demand by',
  conflict: 'now in conflict in',
  cut: 'now cut by',
};

const LIFTED: Omit<Run, 'name' | 'path' | 'line' | 'text'> = {
  kind: 'mode',
  change: 'changed',
  what: 'May allow what was refused or asked about',
  when: EACH_CALL.when,
  gates: [],
  cautions: [],
  details: [],
};

const hasFolder = ({ kind, file, isInner }: SideEntry) =>
  !isInner &&
  path
    .basename(file)
    .toLowerCase()
    .replace(/s?\.md$/, '') === kind &&
  FOLDER_KINDS.includes(kind);

const isOwnFile = (side: Side, file: string) => isThere(side, file) && side.inspection.files.realPath(file) === file;

const inUse = (use: Use | undefined) => (use && isInUse(use.state) ? use : undefined);

function describeUses(old: SideEntry | undefined, fresh: SideEntry, present: readonly ToolId[]): Detail[] {
  const told = present.flatMap((tool) => {
    const [was, is] = [inUse(old?.uses.get(tool)), fresh.uses.get(tool)];
    const phrase = is && NEW_STATES[is.state];
    // Of a new entry, only what goes wrong is news.
    if (!old && !(is && ['cut', 'conflict', 'rejected'].includes(is.state))) return [];
    if (old && was?.state === inUse(is)?.state && was?.cut?.line === is?.cut?.line) return [];
    const summary = !old
      ? `${is?.state} in`
      : was?.cut && is?.state === 'loaded'
        ? 'no longer cut by'
        : (phrase ?? 'no longer loaded by');
    return { tool, summary, reason: is?.state === 'loaded' || is?.state === 'on-demand' ? undefined : is?.reason };
  });
  return [...Map.groupBy(told, ({ summary }) => summary)].map(([summary, all]) =>
    // Each tool words the same cause in its own way, so one reason is enough.
    detail(
      `${summary} ${listOf(all.map(({ tool }) => toolName(tool)))}`,
      ...all.flatMap(({ reason }) => reason ?? []).slice(0, 1),
    ),
  );
}

export class ChangeFinder {
  /** These files and folders are part of some entry. */
  readonly covered = new Set<string>();
  /** Each tells of a limit that an entry no longer has. */
  readonly lifted: Run[] = [];
  readonly #comparison: Comparison;
  readonly #root: string;
  readonly #pairsByOwner: Map<string | undefined, Pair[]>;
  /** The changes that are already told lie at these keys of each file. */
  readonly #toldKeys = new Map<string, string[][]>();

  constructor(comparison: Comparison) {
    this.#comparison = comparison;
    this.#root = comparison.root;
    this.#pairsByOwner = Map.groupBy(comparison.pairs, (pair) => {
      const { owner } = latestOf(pair);
      return owner && keyOf(owner);
    });
  }

  /** What a file holds comes before the file itself, which tells only the rest. */
  find(): Change[] {
    const { was, is } = this.#comparison;
    const all = [...new Map([...was, ...is])].map(([key, latest]) => ({
      old: was.get(key),
      fresh: is.get(key),
      latest,
    }));
    all.sort((a, b) => Number(b.latest.isInner) - Number(a.latest.isInner));
    const hooks = this.#pairsByOwner.get(undefined)?.flatMap((pair) => this.#ofHook(pair)) ?? [];
    const changes = all.flatMap(({ old, fresh, latest }) =>
      this.#ofEntry(old, fresh, latest).map((change) => ({ change, latest })),
    );
    for (const same of Map.groupBy(changes, ({ change: { kind, id } }) => `${kind} ${id}`).values()) {
      const [from, to] = ['removed', 'added'].map((how) => same.find(({ change }) => change.change === how));
      if (from && to && !to.latest.isInner) this.#markMoved(to.change, from.latest, to.latest);
    }
    return [...hooks, ...changes.map(({ change }) => change)];
  }

  #name = (file: string) => relativeName(file, this.#root);

  #markTold(name: Pick<SideEntry, 'kind' | 'id' | 'file'>): void {
    const { was, is } = this.#comparison;
    // A change that has no place of its own, as one in Dotdeck's list of presets, accounts for the whole file.
    const keys =
      is.keysOf(name) ??
      was.keysOf(name) ??
      (is.ownFiles.has(name.file) || was.ownFiles.has(name.file) ? [] : undefined);
    if (keys) this.#toldKeys.set(name.file, [...(this.#toldKeys.get(name.file) ?? []), keys]);
  }

  #scriptsOf(pairs: readonly Pair[], isTold?: (name: string) => boolean): Detail[] {
    for (const { before, after } of pairs)
      for (const { realPath } of [before?.scripts ?? [], after?.scripts ?? []].flat())
        if (realPath) this.covered.add(realPath);
    return describeScripts(pairs, isTold);
  }

  #ofHook(pair: Pair): Change[] {
    const { before, after } = pair;
    const { name: id, path: name, text } = latestOf(pair).shown;
    const file = path.join(this.#root, name);
    const [was, is] = [toolsOf(before), toolsOf(after)];
    const only = (summary: string, some: ToolId[], others: ToolId[]) => {
      const names = without(some, others).map(toolName);
      return names.length > 0 ? [detail(`${summary} ${listOf(names)}`)] : [];
    };
    const scripts = this.#scriptsOf([pair]);
    this.covered.add(file);
    const details =
      before && after
        ? [
            ...describeDefinitions(before, after),
            ...scripts,
            ...only('now run by', is, was),
            ...only('no longer run by', was, is),
          ]
        : describeFault(this.#comparison, file);
    if (before && after && details.length === 0) return [];
    this.#markTold({ kind: 'hook', id, file });
    const change = details.length > 0 ? 'changed' : howOf(!!before, !!after);
    const tools = inToolOrder([...is, ...was]);
    return [{ kind: 'hook', id, path: name, change, tools, details: [detail('runs', text), ...details] }];
  }

  #ofEntry(old: SideEntry | undefined, fresh: SideEntry | undefined, latest: SideEntry): Change[] {
    const { before, after, present } = this.#comparison;
    const { kind, id, file, isInner } = latest;
    const pairs = this.#pairsByOwner.get(keyOf(latest)) ?? [];
    const own = hasFolder(latest) ? path.dirname(file) : file;
    this.covered.add(own);
    const scripts = this.#scriptsOf(pairs, (name) => isInside(path.join(this.#root, name), own));
    const fault = describeFault(this.#comparison, file);
    const isKept = isThere(before, file) && isThere(after, file);
    // An entry in a file that does not parse is not known to be gone, and a settings file is there whatever it holds.
    const stays = isKept && (isInner ? fault.length > 0 : kind === 'settings');
    const change = stays ? 'changed' : howOf(!!old, !!fresh);

    const details = [...fault];
    if (fault.length === 0 && (change === 'changed' || kind === 'settings'))
      details.push(...this.#ofContents(old, fresh, latest, pairs));
    else if (change !== 'changed' && !isInner) details.push(...this.#ofWhole(latest, change === 'added', isKept));
    else if (change !== 'changed')
      details.push(...[...latest.links].map((link) => detail('reached by the link', this.#name(link))));
    if (old && fresh) {
      if (hasFolder(latest)) details.push(...describeNeighbours(this.#comparison, file, file));
      const links = (one: SideEntry, other: SideEntry) => without(one.links, other.links).map(this.#name);
      details.push(
        ...scripts,
        ...detailOn('link', 'added', links(fresh, old)),
        ...detailOn('link', 'removed', links(old, fresh)),
      );
    }
    if (fresh && fault.length === 0) details.push(...describeUses(old, fresh, present));
    // A settings file that holds nothing but servers or hooks is told by those.
    if (details.length === 0 && (change === 'changed' || (kind === 'settings' && parserOf(file)))) return [];

    if (isInner) this.#markTold(latest);
    if (kind === 'hook' && pairs.length > 0)
      details.unshift(
        detail('runs', ...unique(pairs.flatMap((pair) => (fresh ? pair.after : pair.before)?.shown.text ?? []))),
      );
    const loading = [old, fresh].flatMap((entry) =>
      [...(entry?.uses ?? [])].flatMap(([tool, use]) => (inUse(use) ? tool : [])),
    );
    const running = pairs.flatMap((pair) => [...toolsOf(pair.after), ...toolsOf(pair.before)]);
    return [
      {
        kind,
        id,
        path: this.#name(file),
        change,
        tools: inToolOrder([...loading, ...running, ...latest.readBy]),
        details,
      },
    ];
  }

  /** The details are of a file that became an entry, or ceased to be one. */
  #ofWhole(entry: SideEntry, isAdded: boolean, isKept: boolean): Detail[] {
    const { file, importedBy } = entry;
    const importer = importedBy ? [this.#name(importedBy)] : [];
    const { files } = this.#comparison[isAdded ? 'before' : 'after'].inspection;
    if (isKept && files.realPath(file) !== file)
      return [detail(isAdded ? 'it was a link to' : 'it is now a link to', this.#name(files.realPath(file)))];
    if (isKept) {
      const ways = importedBy ? importer : [...entry.links].map(this.#name);
      const what = importedBy ? 'imported by' : ways.length > 0 ? 'reached by the link' : 'read as an entry';
      return [detail(`the file ${isAdded ? 'was there, and is now' : 'stays, and is no longer'} ${what}`, ...ways)];
    }
    const side = this.#comparison[isAdded ? 'after' : 'before'];
    const text = textOf(side, file) ?? '';
    const lines = isAdded ? countLines('', text) : countLines(text, '');
    const others = hasFolder(entry) ? namesBelow(side, path.dirname(file)).length - 1 : 0;
    const size = [lines ?? [], others > 0 ? count(others, 'more file') : []].flat().join(', and ');
    return [...(size ? [detail(size)] : []), ...importer.map((name) => detail('imported by', name))];
  }

  #ofContents(old: SideEntry | undefined, fresh: SideEntry | undefined, latest: SideEntry, pairs: Pair[]): Detail[] {
    const { was, is, before, after } = this.#comparison;
    const { file, kind, isInner } = latest;
    if ([old, fresh].every((entry) => !entry || entry.isAuditOnly) && kind !== 'plugin')
      return describeKeys(pairs.flatMap(keyChangeOf));
    if (isInner) return describeKeys(this.#noteLifted(latest, changedKeys(old?.value, fresh?.value)));
    if (isSameFile(this.#comparison, file)) return [];
    if (!parserOf(file)) return this.#ofTexts(latest, textOf(before, file) ?? '', textOf(after, file) ?? '');
    const told = this.#toldKeys.get(file) ?? [];
    const isAudited = (key: string) => pairs.some((pair) => key.startsWith(latestOf(pair).shown.name));
    const keys = changedKeys(was.dataOf(file), is.dataOf(file)).filter(
      ({ at }) => isKeyForAgents(file, at.join('.')) || isAudited(at.join('.')),
    );
    const rest = keys.filter(({ at }) => !told.some((start) => startsWithPath(at, start)));
    return describeKeys(this.#noteLifted(latest, rest));
  }

  #ofTexts(entry: SideEntry, before: string, after: string): Detail[] {
    if (entry.kind !== 'instructions') this.#noteLifted(entry, changedFrontMatter(before, after));
    return describeTexts(before, after);
  }

  #noteLifted(entry: SideEntry, changes: KeyChange[]): KeyChange[] {
    const { is } = this.#comparison;
    const start = (entry.isInner && is.keysOf(entry)) || [];
    for (const { at, text } of liftedLimits(changes, entry)) {
      const line = is.documentOf(entry.file)?.lineOf(...start, ...at) ?? 1;
      const where = { name: entry.id, path: this.#name(entry.file), line };
      this.lifted.push({ ...LIFTED, ...where, text: entry.isInner ? `${entry.id}: ${text}` : text });
    }
    return changes;
  }

  #markMoved(change: Change, old: SideEntry, fresh: SideEntry): void {
    const { before, after, present } = this.#comparison;
    const [text, next] = [textOf(before, old.file), textOf(after, fresh.file)];
    // Where both files were there and stay, a link has been pointed at the other one.
    const stays = (file: string) => [before, after].every((side) => isOwnFile(side, file));
    if (text === undefined || next === undefined || (stays(old.file) && stays(fresh.file))) return;
    change.movedFrom = this.#name(old.file);
    change.details = [
      ...this.#ofTexts(fresh, text, next),
      ...(hasFolder(old) && hasFolder(fresh) ? describeNeighbours(this.#comparison, old.file, fresh.file) : []),
      ...describeUses(old, fresh, present),
    ];
  }
}

function keyChangeOf(pair: Pair): KeyChange[] {
  const { shown } = latestOf(pair);
  const [before, after] = [pair.before, pair.after].map(
    (each) => each && digestOf(each.definition, isRuleList(shown) ? 'allow' : ''),
  );
  return before === after ? [] : [{ at: [shown.name], before, after }];
}
