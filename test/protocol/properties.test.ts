import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type FileSystem, realFileSystem } from '../../electron/fs/read.ts';
import { config, manifestOf } from '../support/resolution.ts';
import { everyKind, GLOBAL, LOCAL, skillIn } from '../support/samples.ts';
import { createWorld, type Files, markdown, skill, type World } from '../support/world.ts';

const RUNS = { seed: 20_260_301, numRuns: 100 };

async function inWorld(files: Files, check: (world: World) => Promise<void>) {
  const world = createWorld(files);
  try {
    await check(world);
  } finally {
    world.dispose();
  }
}

// Few names, so that entries collide, and links often reach what another path reaches too.
const name = fc.constantFrom('a', 'A', 'b', 'c');
const root = fc.constantFrom(GLOBAL, LOCAL);
const entryFile = fc.oneof(
  fc
    .tuple(
      fc.constantFrom(GLOBAL, LOCAL, 'home/.claude', 'ws/.claude', 'ws/.qmt'),
      fc.array(name, { minLength: 1, maxLength: 2 }),
      fc.constantFrom('SKILL.md', 'skill.md'),
    )
    .map(([base, folders, file]) => `${base}/skills/${folders.join('/')}/${file}`),
  fc
    .tuple(
      root,
      name,
      fc.constantFrom('agents/*.md', 'agents/*/agent.md', 'agents/*/config.json', 'tasks/*/task.md', 'memories/*.md'),
    )
    .map(([base, id, place]) => `${base}/${place.replace('*', id)}`),
  fc
    .tuple(root, fc.constantFrom('agents.md', 'AGENTS.md', 'system-prompt.md', 'mcp.json', 'models.json'))
    .map((parts) => parts.join('/')),
  fc.constantFrom('ws/AGENTS.md', 'ws/CLAUDE.md'),
);
/** An entry's file, or one of the folders above it, up to `.agents` itself. */
const anyPlace = fc.tuple(entryFile, fc.nat(3)).map(([file, up]) =>
  file
    .split('/')
    .slice(0, Math.max(2, file.split('/').length - up))
    .join('/'),
);
const entryText = fc
  .tuple(fc.option(name), fc.nat(2), fc.constantFrom('true', 'true', 'false', 'maybe'))
  .map(([id, version, enabled]) =>
    markdown(`id: ${id ?? ''}\ndescription: Version ${version}\nintervalMinutes: 5\nenabled: ${enabled}`, 'Body.'),
  );

/** Leaves out what would stand in or under something that is already a file or a link. */
function withoutClashes(pairs: [string, Files[string]][]): Files {
  const fold = (text: string) => (process.platform === 'linux' ? text : text.toLowerCase());
  const within = (inner: string, outer: string) => fold(`${inner}/`).startsWith(fold(`${outer}/`));
  const files: Files = {};
  for (const [place, content] of pairs) {
    if (!Object.keys(files).some((other) => within(place, other) || within(other, place))) files[place] = content;
  }
  return files;
}

function treeWithLinks(targets: string[]) {
  return fc
    .record({
      files: fc.array(fc.tuple(entryFile, entryText), { minLength: 4, maxLength: 20, size: 'max' }),
      links: fc.array(fc.tuple(anyPlace, fc.nat(), fc.nat(2)), { minLength: 1, maxLength: 8 }),
    })
    .map(({ files, links }) => {
      const ends = [...targets, ...files.map(([file]) => file), ...links.map(([link]) => link)];
      const linked = links.map(([link, pick, up]): [string, Files[string]] => {
        const target = path.posix.join(ends[pick % ends.length], ...Array(up).fill('..'));
        return [link, { link: path.posix.relative(path.posix.dirname(link), target) || '.' }];
      });
      return withoutClashes([...linked, ...files]);
    });
}

test('the order of a listing never changes a manifest', () =>
  fc.assert(
    fc.asyncProperty(treeWithLinks([]), fc.func(fc.nat()), (files, rankOf) =>
      inWorld(files, async (world) => {
        const shuffled: FileSystem = {
          ...realFileSystem,
          readdirSync: (folder, options) =>
            realFileSystem.readdirSync(folder, options).sort((a, b) => rankOf(a.name) - rankOf(b.name)),
        };
        expect(await manifestOf(world, {}, shuffled)).toEqual(await manifestOf(world));
      }),
    ),
    RUNS,
  ));

test('a broken file never changes a sibling', () => {
  const place = fc.tuple(
    root,
    fc.constantFrom(
      'skills/odd/SKILL.md',
      'agents/odd.md',
      'agents/odd/agent.md',
      'tasks/odd/task.md',
      'memories/odd.md',
    ),
  );
  const fragment = fc.constantFrom(
    'id: lint',
    'id: scout',
    'id: tidy',
    'id: deploys',
    'a: &a',
    '*a',
    '[',
    '{',
    '"',
    ': ',
    '\n',
    '\n  ',
    '---',
    '#',
    '!!x ',
    '\0',
  );
  const noise = fc.array(fragment).map((parts) => parts.join(''));
  const broken = fc.oneof(
    noise.map((text) => `---\nenabled: maybe\n${text}\n---\nBody.`),
    noise.map((text) => `---js\n${text}\n---\n`),
    fc.uint8Array().map((bytes) => Uint8Array.of(0xff, ...bytes)),
    fc.constantFrom(
      { pipe: true },
      { folder: true },
      { link: 'gone' },
      { link: '/outside.md' },
      skill('x'.repeat(70_000)),
    ),
  );
  return fc.assert(
    fc.asyncProperty(place, broken, (parts, content) =>
      inWorld({ ...everyKind(GLOBAL), ...everyKind(LOCAL), 'outside.md': skill('Outside.') }, async (world) => {
        const before = await manifestOf(world);
        world.write({ [parts.join('/')]: content });
        const { entries, diagnostics, prompt } = await manifestOf(world);

        const file = world.path(...parts);
        expect(entries.filter(({ source }) => source.path !== file)).toEqual(before.entries);
        expect(prompt).toBe(before.prompt);
        expect(diagnostics.filter(({ source }) => source.path !== file)).toEqual(before.diagnostics);
        expect(diagnostics.length).toBeGreaterThan(before.diagnostics.length);
      }),
    ),
    RUNS,
  );
});

test('nothing outside the allowed roots is opened', async () => {
  const forbidden = ['home/private/a', 'ws-old/a', `${GLOBAL}-old/a`];
  const fixed = Object.assign(
    {},
    ...forbidden.map((folder) => skillIn(folder, 'PRIVATE')),
    skillIn('kit/a'),
    config('trusted_roots = ["../kit"]'),
  );
  const targets = [...forbidden, 'kit/a'].flatMap((folder) => Array(3).fill(`${folder}/SKILL.md`));
  // The user's own roots may lead anywhere, so here they are never links.
  const ownRoots = [GLOBAL, 'home/.claude', 'home/.claude/skills'];
  const trees = treeWithLinks(targets).map((files) =>
    Object.fromEntries(Object.entries(files).filter(([place]) => !ownRoots.includes(place))),
  );
  const met = { escapes: 0, trusted: 0 };

  await fc.assert(
    fc.asyncProperty(trees, (files) =>
      inWorld({ ...fixed, ...files }, async (world) => {
        const opened: string[] = [];
        const recorded = (open) => (target, how) => {
          opened.push(path.relative(world.root, realFileSystem.realpathSync(target)));
          return open(target, how);
        };
        const fs = {
          ...realFileSystem,
          openSync: recorded(realFileSystem.openSync),
          readdirSync: recorded(realFileSystem.readdirSync),
        };
        const manifest = await manifestOf(world, {}, fs);

        const allowed = ['ws', 'kit', GLOBAL, 'home/.claude/skills'];
        expect(opened.filter((each) => !allowed.some((folder) => `${each}/`.startsWith(`${folder}/`)))).toEqual([]);
        expect(JSON.stringify(manifest)).not.toContain('PRIVATE');
        met.escapes += Number(manifest.diagnostics.some(({ code }) => code === 'path_escape'));
        met.trusted += Number(opened.some((each) => each.startsWith('kit')));
      }),
    ),
    { ...RUNS, numRuns: 200 },
  );
  // Or the links would have proved nothing.
  expect(met.escapes).toBeGreaterThan(50);
  expect(met.trusted).toBeGreaterThan(10);
});
