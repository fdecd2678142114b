// This file says how OpenCode's requests are read, and what is compared beyond the files that every tool shares.
import { isInside } from '../../../electron/fs/confinement.ts';
import type { Agent, Answer, Disagreement, Entry, View } from '../agent.ts';
import { compare } from '../compare.ts';
import { observe, textOf } from '../observe.ts';
import { PROGRAMS } from '../programs.ts';
import { layout, MANY } from './opencode-layout.ts';

const BUILT_IN = ['customize-opencode', 'explore', 'general'];
const STOPS = 'OpenCode stops with an error';

const namesIn = (text: string, pattern: RegExp) =>
  [...new Set([...text.matchAll(pattern)].map(([, name]) => name))].filter((name) => !BUILT_IN.includes(name)).sort();

/** The disk decides the order of the files that one pattern matches, so those alone are sorted. */
function withMatchesSorted(names: string[]): string[] {
  const runs: string[][] = [];
  for (const [index, name] of names.entries()) {
    const folder = MANY.exec(name)?.[0];
    if (folder && names[index - 1]?.startsWith(folder)) runs[runs.length - 1].push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) => run.sort());
}

const isUsed = ({ state }: Entry) => state === 'loaded' || state === 'conflict';
const isLeader = ({ reason }: Entry) => reason.startsWith('OpenCode starts a session with');

/** A command brings in its own text. It also starts the servers where OpenCode fails only for want of an agent. */
function withCommandRun(view: View): View {
  const { prompt } = view.layout;
  const lacksAgent = view.entries.some(({ reason }) => reason.includes('a sub-agent, hidden or disabled'));
  function isBrought({ kind, id, state, isHeldUp = false }: Entry): boolean {
    if (kind === 'mcp-server') return isHeldUp && lacksAgent && prompt !== undefined;
    return kind === 'command' && prompt === `/${id}` && state === 'on-demand';
  }
  return { ...view, entries: view.entries.map((entry) => (isBrought(entry) ? { ...entry, state: 'loaded' } : entry)) };
}

function compareLists(view: View, more: Record<string, string[]>): Disagreement[] {
  const idsOf = (entries: Entry[]) => entries.map(({ id }) => id).filter((id) => !BUILT_IN.includes(id));
  const used = (kind: string) => view.entries.filter((entry) => entry.kind === kind && isUsed(entry));
  const inline = withCommandRun(view).entries.flatMap((entry) => {
    const name = `${entry.name}#${entry.kind}:${entry.id}`;
    const isMarked = isUsed(entry) && textOf(view.layout, entry.name).includes(`INLINE(${name})`);
    // An agent's marker is its description, which a stronger definition may replace while its prompt stays.
    return isMarked && (entry.kind === 'command' || isDescriber(entry, view)) ? name : [];
  });
  const ours = {
    skills: idsOf(used('skill')),
    agents: idsOf(used('agent').filter((entry) => !['lead', 'build'].includes(entry.id))),
    inline,
  };
  return Object.entries(ours).flatMap(([list, names]) => {
    const [real, wanted] = [new Set(more[list]), new Set(names)];
    return [...real.symmetricDifference(wanted)].map((name) => ({
      name: view.entries.find(({ id }) => id === name)?.name ?? name.replace(/#.*/, ''),
      tool: `${real.has(name) ? 'had' : 'lacked'} ${name} among its ${list}`,
    }));
  });
}

/** Dotdeck says of a definition that it gives the description, or else that another one does. */
function isDescriber(entry: Entry, { entries }: View): boolean {
  const givesIt = (each: Entry) => each.id === entry.id && each.reason.startsWith('OpenCode takes the description');
  return entry.description !== undefined && (givesIt(entry) || !entries.some(givesIt));
}

function compareRefusal({ entries }: View, answer: Answer): Disagreement[] {
  const faulty = entries.find(({ reason }) => reason.startsWith(STOPS));
  return Boolean(faulty) === Boolean(answer.isRefused) ? [] : [{ name: faulty?.name ?? 'settings', tool: 'started' }];
}

export const agent: Agent = {
  ...PROGRAMS.opencode,
  layout,
  connect(url, world, own) {
    // The mock is named in the same variable as the layout's own settings, so the two are joined.
    const { env } = PROGRAMS.opencode.connect(url, world, own);
    const both = [own, env].map((each) => JSON.parse(each.OPENCODE_CONFIG_CONTENT ?? '{}'));
    own.OPENCODE_CONFIG_CONTENT = JSON.stringify(Object.assign({}, ...both));
    return { env };
  },
  refuses: ({ exit, stderr }) =>
    exit === 1 && /is not valid JSON|Configuration is invalid|default agent|Unexpected/.test(stderr),
  observe(run, given) {
    const answer = observe(run, given);
    const agents = /Available agent types and the tools they have access to:\n((?:- .*\n(?:And more\.\n|\n)?)*)/.exec(
      `${run.first}\n`,
    );
    const more = {
      skills: namesIn(run.first, /<skill>\s*<name>(.*)<\/name>/g),
      agents: namesIn(agents?.[1] ?? '', /^- (\S+): /gm),
      inline: namesIn(run.first, /INLINE\((\S+)\)/g),
    };
    return { ...answer, instructions: withMatchesSorted(answer.instructions), more };
  },
  // The marker is in the description, and in a body that only the first agent and a command send.
  shows(entry, view) {
    if (entry.kind === 'agent') return isLeader(entry) || (isDescriber(entry, view) && entry.description !== '');
    // A plugin shows only by the tool that it adds, and so not where there is no request.
    if (entry.kind === 'plugin') return !view.entries.some(({ reason }) => reason.startsWith(STOPS));
    return entry.kind !== 'skill' || entry.description !== '';
  },
  reaches: ({ kind, path: file }, read) => kind === 'instructions' && isInside(read, file.replace(/\/[^/]+$/, '')),
  compare: (view, answer) => [
    ...compare(withCommandRun(view), answer, agent),
    ...compareLists(view, answer.more as Record<string, string[]>),
    ...compareRefusal(view, answer),
  ],
};
