// This file holds Dotdeck's entries against what the real tool did.
import path from 'node:path';
import picomatch from 'picomatch';
import { isInside } from '../../electron/fs/confinement.ts';
import { relativeName } from '../../electron/tools/load/folders.ts';
import type { Agent, Answer, Disagreement, Entry, View } from './agent.ts';
import { isSentWhole, markedFiles, sizeOfKept, textOf } from './observe.ts';

type Rules = Pick<Agent, 'shows' | 'reaches' | 'winners'> & {
  /** The order in which the disk lists a folder decides which of these two files comes first. */
  isUnordered?(one: string, other: string): boolean;
};

/** A file serves the folder that holds it or, within a tool's folder such as `.claude`, the folder that holds that. */
export function folderServed({ path: file }: Entry, { world }: View): string {
  const names = relativeName(file, world.root).split('/').slice(0, -1);
  const own = names.findIndex((name) => name.startsWith('.'));
  return world.path(...(own === -1 ? names : names.slice(0, own)));
}

/** A read brings in what its path matches, and the files of the folders between the start and itself. */
export function reaches(entry: Entry, read: string, view: View): boolean {
  const importer = entry.importedBy && view.entries.find((each) => each !== entry && each.path === entry.importedBy);
  if (importer && !entry.globs) return reaches(importer, read, view);
  const folder = entry.globsFrom ?? folderServed(entry, view);
  if (!isInside(read, folder)) return false;
  if (entry.globs) return picomatch(entry.globs, { dot: true })(relativeName(read, folder));
  return entry.kind !== 'command' && !isInside(view.world.path(view.layout.cwd), folder);
}

/** The result is the answer that the tool should give. It leaves out the rivals of whom any one may win. */
export function expected(view: View, rules: Rules = {}): Answer {
  const { layout, world } = view;
  const marked = new Set(markedFiles(layout));
  const shown = view.entries.filter(
    (entry) =>
      entry.kind !== 'settings' &&
      (entry.kind === 'mcp-server' || marked.has(entry.name)) &&
      (rules.shows?.(entry, view) ?? true),
  );
  const used = shown.filter(
    (entry) =>
      entry.state === 'loaded' ||
      entry.state === 'cut' ||
      (entry.state === 'conflict' && rules.winners?.(entry) === 'all'),
  );
  const files = used.filter(({ kind }) => kind !== 'mcp-server').map(({ name }) => name);
  const isReached = (entry: Entry) =>
    (layout.reads ?? []).some((read) => (rules.reaches ?? reaches)(entry, world.path(read), view));
  const kept = (name: string, bytes: number) => Buffer.from(textOf(layout, name)).subarray(0, bytes).toString();
  return {
    instructions: files.filter((name) => isSentWhole(layout, name)),
    cut: Object.fromEntries(
      used.flatMap(({ state, name, cut }) =>
        state === 'cut' ? [[name, sizeOfKept(kept(name, cut?.keptBytes ?? 0))]] : [],
      ),
    ),
    listed: files.filter((name) => !isSentWhole(layout, name)),
    later: shown
      .filter((entry) => entry.state === 'on-demand' && !files.includes(entry.name) && isReached(entry))
      .map(({ name }) => name),
    servers: used.filter(({ kind }) => kind === 'mcp-server').map(({ name }) => name),
  };
}

const DEEDS = {
  instructions: ['sent it in the first request', 'did not send it in the first request'],
  listed: ['listed it in the first request', 'did not list it in the first request'],
  later: ['sent it after a read', 'did not send it after the reads'],
  servers: ['started it', 'did not start it'],
} as const;

function rivalsIn(view: View, rules: Rules): Entry[][] {
  const rivals = view.entries.filter(
    (entry) =>
      entry.state === 'conflict' && (rules.winners?.(entry) ?? 'one') === 'one' && (rules.shows?.(entry, view) ?? true),
  );
  return [...Map.groupBy(rivals, ({ kind, id }) => `${kind} ${id}`).values()];
}

/** Dotdeck does not search above the repository for files that no tool reads. */
function absentFiles({ entries, layout, world, root }: View): string[] {
  const known = new Set([...entries.map(({ name }) => name), ...(layout.mayBeAbsent ?? [])]);
  const isSearched = (name: string) => [root, world.home].some((folder) => isInside(world.path(name), folder));
  return markedFiles(layout).filter((name) => !known.has(name) && isSearched(name));
}

export function compare(view: View, answer: Answer, rules: Rules = {}): Disagreement[] {
  const wanted = expected(view, rules);
  const groups = rivalsIn(view, rules).map((group) => [...new Set(group.map(({ name }) => name))]);
  const rivals = new Set(groups.flat());
  const found: Disagreement[] = [];

  for (const [list, [did, didNot]] of Object.entries(DEEDS)) {
    const [real, ours] = [new Set<string>(answer[list]), new Set<string>(wanted[list])];
    for (const name of real.difference(ours).difference(rivals)) found.push({ name, tool: did });
    for (const name of ours.difference(real)) found.push({ name, tool: didNot });
  }

  const arrived = new Set([...answer.instructions, ...answer.listed, ...answer.servers]);
  for (const names of groups) {
    const winners = names.filter((name) => arrived.has(name));
    if (winners.length !== 1) found.push({ name: names[0], tool: `used ${winners.length} of ${names.join(', ')}` });
  }

  const inBoth = (name: string) => answer.instructions.includes(name) && wanted.instructions.includes(name);
  const [real, ours] = [answer.instructions.filter(inBoth), wanted.instructions.filter(inBoth)];
  const isSwapped = (name: string, index: number) =>
    real
      .slice(index + 1)
      .some((later) => ours.indexOf(later) < ours.indexOf(name) && !rules.isUnordered?.(name, later));
  const isInOrder = real.join() === ours.join() || (real.length === ours.length && !real.some(isSwapped));
  if (!isInOrder) {
    const name = real.find((each, index) => each !== ours[index]) ?? ours[real.length];
    found.push({ name, tool: `sent ${real.join(', ')}; Dotdeck's order is ${ours.join(', ')}` });
  }
  for (const name of new Set(real)) {
    const size = (bytes?: number) => (bytes === undefined ? 'all' : `${bytes} bytes`);
    if (answer.cut[name] !== wanted.cut[name])
      found.push({ name, tool: `sent ${size(answer.cut[name])} of it, not ${size(wanted.cut[name])}` });
  }

  const reported = new Set(found.map(({ name }) => name));
  for (const name of absentFiles(view)) if (!reported.has(name)) found.push({ name, tool: 'did not use it' });
  return found;
}

/** Each text names a file, what the tool did with it, and what Dotdeck says of it. */
export function disagreements(agent: Agent, view: View, answer: Answer): string[] {
  return (agent.compare?.(view, answer) ?? compare(view, answer, agent)).map(({ name, tool }) => {
    const said = view.entries
      .filter((entry) => entry.name === name)
      .map(({ state, reason, path: file }) => {
        const isLinked = !name.startsWith(relativeName(file, view.world.root));
        return `${state}${isLinked ? ` as ${path.relative(view.world.root, file)}` : ''}. ${reason}`;
      });
    const lines = (said.length > 0 ? said : ['has no entry for it.']).map((text) => `    Dotdeck:  ${text}`);
    return [`  ${name}`, `    The tool: ${answer.isRefused ? 'refused to start' : tool}.`, ...lines].join('\n');
  });
}
