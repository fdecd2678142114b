// Two people, each with a home and a clone, edit, delete, export and merge at random.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDrift } from '../../shared/sync.ts';
import { createWorld, markdown } from '../support/world.ts';
import { personIn, syncIn } from './support.ts';

const TOOLS = ['claude-code', 'cursor', 'gemini'] as const;
const BODY = ['Top.', 'Middle.', 'Bottom.'];
const MARK = /mark\d+x/g;

interface Place {
  file: string;
  /** An entry in JSON stands at these keys. */
  at?: string[];
}

const text = (frontMatter: string) => markdown(frontMatter, BODY.join('\n\n'));
const files = (...names: string[]): Place[] => names.map((file) => ({ file }));

/** Each entry lists its place in `.agents`, and then its copies that people edit. */
const ENTRIES = [
  {
    key: 'instructions:instructions',
    first: `${BODY.join('\n\n')}\n`,
    places: files('.agents/agents.md', 'GEMINI.md'),
  },
  ...['a', 'b'].flatMap((id) => [
    {
      key: `agent:${id}`,
      first: text('description: Helps.'),
      places: files(`.agents/agents/${id}/agent.md`, `.claude/agents/${id}.md`, `.gemini/agents/${id}.md`),
    },
    {
      key: `rule:${id}`,
      first: text(`globs: ${id}/**`),
      places: files(`.agents/rules/${id}.md`, `.claude/rules/${id}.md`, `.cursor/rules/${id}.mdc`),
    },
    {
      key: `command:${id}`,
      first: text('description: Does it.'),
      places: files(`.agents/commands/${id}.md`, `.claude/commands/${id}.md`, `.gemini/commands/${id}.toml`),
    },
    {
      key: `mcp-server:${id}`,
      first: { command: id, args: ['serve'] },
      places: ['.agents/mcp.json', '.mcp.json', '.cursor/mcp.json'].map((file) => ({ file, at: ['mcpServers', id] })),
    },
  ]),
];

const step = fc.record({
  person: fc.nat(1),
  action: fc.constantFrom('edit', 'edit', 'edit', 'edit', 'delete', 'export', 'export', 'adopt', 'merge', 'merge'),
  entry: fc.nat(ENTRIES.length - 1),
  place: fc.nat(2),
  line: fc.constantFrom(...BODY),
});

/** A person settles a conflict in JSON by keeping all that either side has. */
function union(ours, theirs) {
  if (Array.isArray(ours) && Array.isArray(theirs)) return [...new Set([...ours, ...theirs])];
  if (typeof ours !== 'object' || typeof theirs !== 'object') return ours ?? theirs;
  return Object.fromEntries(Object.keys({ ...ours, ...theirs }).map((key) => [key, union(ours[key], theirs[key])]));
}

function personOf(world, name: string) {
  const own = personIn(world, name);
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: own.ws, env: own.env, encoding: 'utf8', stdio: 'pipe' });
  const read = (file: string) =>
    fs.existsSync(path.join(own.ws, file)) ? fs.readFileSync(path.join(own.ws, file), 'utf8') : '';
  const write = (file: string, content) =>
    world.write({
      [`${name}-ws/${file}`]: typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`,
    });
  const contentAt = ({ file, at }: Place) =>
    at ? JSON.parse(read(file) || '{}')[at[0]]?.[at[1]] : read(file) || undefined;
  const marksAt = (place: Place) => JSON.stringify(contentAt(place) ?? '').match(MARK) ?? [];

  function put({ file, at }: Place, content) {
    if (at) write(file, { [at[0]]: { ...JSON.parse(read(file) || '{}')[at[0]], [at[1]]: content } });
    else if (content) write(file, content);
    else
      fs.rmSync(path.join(own.ws, file.endsWith('/agent.md') ? path.dirname(file) : file), {
        recursive: true,
        force: true,
      });
  }

  function add(place: Place, mark: string, line: string) {
    const content = contentAt(place);
    if (content)
      put(place, place.at ? { ...content, args: [...content.args, mark] } : content.replace(line, `${line}\n${mark}`));
  }

  function merge() {
    git('add', '--all');
    git('commit', '--allow-empty', '--message', 'Change');
    try {
      git('pull', '--no-rebase', '--no-edit', '--strategy-option=no-renames');
    } catch {
      const conflicts = git('diff', '--name-only', '--diff-filter=U').trim().split('\n');
      expect(conflicts).not.toContain('.agents/dotdeck.lock');
      for (const file of conflicts.filter((each) => read(each).includes('<<<<<<<'))) {
        if (file.endsWith('.json'))
          write(file, union(...[2, 3].map((side) => JSON.parse(git('show', `:${side}:${file}`)))));
        else write(file, read(file).replace(/^([<=>])\1{6}.*\n/gm, ''));
      }
      git('add', '--all');
      git('commit', '--no-edit');
    }
    git('push');
  }

  const marks = () => ENTRIES.flatMap(({ places }) => places.flatMap(marksAt));
  return { ...syncIn(own), git, contentAt, marksAt, marks, put, add, merge };
}

/** What Dotdeck shows side by side, a person settles by copying the tool's new lines into `.agents`. */
async function settle(person: ReturnType<typeof personOf>) {
  await person.adopt();
  const conflicts = (await person.check()).findings.filter(isDrift);
  for (const { kind, id } of conflicts) {
    const [source, ...copies] = ENTRIES.find(({ key }) => key === `${kind}:${id}`).places;
    for (const mark of copies.flatMap(person.marksAt))
      if (!person.marksAt(source).includes(mark)) person.add(source, mark, 'Top.');
  }
  if (conflicts.length > 0) await person.export(null, true);
}

test('two homes lose no hand edit, and end in sync', { timeout: 600_000 }, async () => {
  let survivors = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
    const world = createWorld({ origin: { folder: true } });
    try {
      const run = (...args: string[]) => execFileSync('git', args, { cwd: world.root, env: world.env, stdio: 'pipe' });
      run('init', '--bare', 'origin');
      run('clone', 'origin', 'a-ws');
      const people = [personOf(world, 'a'), personOf(world, 'b')];
      for (const { places, first } of ENTRIES) people[0].put(places[0], first);
      await people[0].export(TOOLS);
      people[0].git('add', '--all');
      people[0].git('commit', '--message', 'First');
      people[0].git('push');
      run('clone', 'origin', 'b-ws');

      // An edit is wanted until someone deletes the entry that holds it.
      const wanted = new Set<string>();
      for (const [index, { action, line, ...chosen }] of steps.entries()) {
        const [person, { places, first }] = [people[chosen.person], ENTRIES[chosen.entry]];
        const before = person.marks().filter((mark) => wanted.has(mark));
        if (action === 'edit') {
          const [place, mark] = [places[chosen.place % places.length], `mark${index}x`];
          if (place === places[0] && !person.contentAt(place)) person.put(place, first);
          person.add(place, mark, line);
          if (person.marksAt(place).includes(mark)) wanted.add(mark);
        } else if (action === 'delete') {
          for (const mark of person.marksAt(places[0])) wanted.delete(mark);
          person.put(places[0], undefined);
        } else {
          await person[action]();
          if (action !== 'merge') expect(person.marks()).toEqual(expect.arrayContaining(before));
        }
      }

      for (const person of [...people, people[0]]) person.merge();
      await settle(people[0]);
      for (const person of people) person.merge();
      for (const person of people) {
        expect((await person.check()).findings.filter(isDrift)).toEqual([]);
        expect(ENTRIES.flatMap(({ places }) => person.marksAt(places[0]))).toEqual(expect.arrayContaining([...wanted]));
        await person.adopt();
        expect(person.git('status', '--porcelain') + person.git('diff')).toBe('');
      }
      survivors += wanted.size;
    } finally {
      world.dispose();
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 15),
    numRuns: Number(process.env.RUNS ?? 4),
    endOnFailure: true,
  });
  expect(survivors).toBeGreaterThan(0);
});
