// Codex lists a skill by its name and path alone, so markers do not show all that it loads. This file also compares the
// skills' names, those that it rejects or that `$name` calls, the sub-agents' descriptions and the config's own texts.
import path from 'node:path';
import { relativeName } from '../../../electron/tools/load/folders.ts';
import type { Agent, Entry, Layout, Run, View } from '../agent.ts';
import { compare } from '../compare.ts';
import { marker } from '../files.ts';
import { realName } from '../layout.ts';
import { markedFiles, observe } from '../observe.ts';
import { PROGRAMS } from '../programs.ts';
import { layout } from './codex-layout.ts';

const groupsOf = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match.slice(1));
const sorted = (texts: string[]) => [...new Set(texts)].sort();

function listedSkills({ first, world }: Run, { files }: Layout) {
  const roots = new Map(groupsOf(first, /^- `(r\d+)` = `(.+)`$/gm).map(([name, folder]) => [name, folder]));
  return groupsOf(first, /^- (\S+): .*\(file: (.+)\)$/gm)
    .map(([id, file]) => ({
      id,
      file: realName(world.path(file.replace(/^r\d+/, (name) => roots.get(name) ?? name)), world),
    }))
    .filter(({ file }) => file in files);
}

function factsOfRun(run: Run, layout: Layout): string[] {
  const refused = groupsOf(run.stderr, /failed to load skill (.+?SKILL\.md): /g);
  const called = markedFiles(layout).filter((name) => run.first.includes(`${marker(name)} has these steps`));
  return sorted([
    ...listedSkills(run, layout).map(({ id, file }) => `${file} is listed as ${id}`),
    ...refused.map(([file]) => `${realName(file, run.world)} is rejected`),
    ...called.map((name) => `${name} is called`),
    ...groupsOf(run.first, /^(.+): \{\nROLE\((.+)\)$/gm).map(([id, text]) => `${id} is offered as ${text}`),
    ...groupsOf(run.first, /INLINE\((.+?)\)/g).map(([name]) => `${name} is sent`),
  ]);
}

function factsOfView({ entries, layout, world }: View, isRefused = false): string[] {
  const those = (kind: string, ...states: string[]) =>
    entries.filter((each) => each.kind === kind && states.includes(each.state));
  const usable = Map.groupBy(those('skill', 'loaded', 'on-demand'), ({ id }) => id);
  const called = groupsOf(layout.prompt ?? '', /\$(\S+)/g).map(([id]) => usable.get(id) ?? []);
  // The nearest of a sub-agent's loaded definitions that has a description gives it.
  const described = new Map(
    those('agent', 'loaded').flatMap(({ id, description }) => (description ? [[id, description]] : [])),
  );
  const inConfig = those('instructions', 'loaded').filter(({ path: file }) => path.basename(file) === 'config.toml');
  return sorted([
    ...those('skill', 'loaded').map(({ id, name }) => `${name} is listed as ${id}`),
    ...(isRefused ? [] : those('skill', 'rejected').map(({ name }) => `${name} is rejected`)),
    ...called.flatMap((rivals) => (rivals.length === 1 ? `${rivals[0].name} is called` : [])),
    ...[...described].map(([id, text]) => `${id} is offered as ${text.slice('ROLE('.length, -1)}`),
    ...inConfig.map(({ id, path: file }) => `${relativeName(file, world.root)}#${id.split('#')[1]} is sent`),
  ]);
}

const shows = ({ kind }: Entry) => kind !== 'agent';

export const agent: Agent = {
  ...PROGRAMS.codex,
  layout,
  refuses: ({ exit, stderr }) => exit === 1 && /^Error\b/m.test(stderr),
  observe(run, layout) {
    const listed = new Set(listedSkills(run, layout).map(({ file }) => file));
    return { ...observe(run, layout, (_, name) => listed.has(name)), more: { facts: factsOfRun(run, layout) } };
  },
  compare(view, answer) {
    const [real, ours] = [new Set(answer.more?.facts as string[]), new Set(factsOfView(view, answer.isRefused))];
    const about = (fact: string, says: string) => ({ name: fact.split(' ')[0], tool: `${says} that ${fact}` });
    return [
      // Codex loads nothing for a file that the model reads.
      ...compare(view, answer, { shows, reaches: () => false }),
      ...[...real.difference(ours)].map((fact) => about(fact, 'showed')),
      ...[...ours.difference(real)].map((fact) => about(fact, 'did not show')),
    ];
  },
};
