import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../electron/editing/plan/plan-builder.ts';
import { PlannedDisk } from '../../electron/editing/plan/planned-disk.ts';
import { overlayOf } from '../../electron/editing/preview/overlay.ts';
import { resolveAfter } from '../../electron/editing/preview/resolve-after.ts';
import { followLinks, realPathOf } from '../../electron/fs/follow-links.ts';
import { resolveInSlices } from '../../electron/protocol/resolve.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skill } from '../support/world.ts';

const SEED = 20_261_230;

const name = fc.constantFrom('a', 'b', 'c');
const part = fc.constantFrom('a', 'b', 'c', 'a', 'b', 'c', '..', '..', '.', '');
const written = fc.tuple(fc.constantFrom('a', 'b', 'c', '.', '..'), fc.array(part, { maxLength: 3 }));
const relativePath = written.map((parts) => parts.flat().join('/'));
const link = fc.record({ type: fc.constant('link'), target: relativePath, isAbsolute: fc.boolean() });
const file = fc.constant({ type: 'file' });
const folderOf = (child) => fc.record({ type: fc.constant('folder'), children: fc.dictionary(name, child) });
const tree = folderOf(fc.oneof(link, folderOf(fc.oneof(link, file, folderOf(fc.oneof(link, file)))), file));
const paths = fc.array(relativePath, { minLength: 25, maxLength: 25 });

/** Each folder is listed before what it holds. An absolute link starts at `top`. */
function entriesOf(node, top, at = top) {
  if (node.type === 'link') return [[at, { type: 'link', target: (node.isAbsolute ? `${top}/` : '') + node.target }]];
  const below = Object.entries(node.children ?? {}).flatMap(([key, child]) => entriesOf(child, top, `${at}/${key}`));
  return [[at, { type: node.type }], ...below];
}

function write(entries) {
  for (const [at, { type, target }] of entries) {
    if (type === 'folder') fs.mkdirSync(at, { recursive: true });
    else if (type === 'file') fs.writeFileSync(at, '');
    else fs.symlinkSync(target, at);
  }
}

/** Each call of the result gives a new folder's path. The folders lie so deep that `..` stays in the scratch folder. */
function freshFolders() {
  const { root } = scratchWorld();
  let count = 0;
  return () => path.join(root, '1/2/3/4', String(count++), 'top');
}

function answerOf(ask) {
  try {
    return ask();
  } catch (error) {
    return error.code;
  }
}

const kindOf = (answer) => (path.isAbsolute(answer) ? 'found' : answer);
const typeOf = (stats) => [stats.isFile(), stats.isDirectory(), stats.isSymbolicLink()];

test('the follower answers as the system does, with the same path or the same error', async () => {
  const freshFolder = freshFolders();
  const kinds = new Set();
  const agrees = (node, names) => {
    const top = freshFolder();
    write(entriesOf(node, top));
    for (const named of names.map((each) => `${top}/${each}`)) {
      const expected = answerOf(() => fs.realpathSync.native(named));
      const { realPath, errorCode } = followLinks(named);
      expect(errorCode ?? realPath, named).toBe(expected);
      kinds.add(kindOf(expected));
    }
  };
  await fc.assert(fc.property(tree, paths, agrees), { seed: SEED, numRuns: 60 });
  expect([...kinds].sort()).toEqual(['ELOOP', 'ENOENT', 'ENOTDIR', 'found']);
});

test('the path of a missing file is where the system then makes it', async () => {
  const freshFolder = freshFolders();
  let made = 0;
  const agrees = (node, names) => {
    const top = freshFolder();
    write(entriesOf(node, top));
    for (const named of names.map((each) => `${top}/${each}`).filter((each) => !fs.existsSync(each))) {
      const foreseen = realPathOf(named);
      if (answerOf(() => fs.writeFileSync(named, '')) !== undefined) continue;
      expect(foreseen, named).toBe(fs.realpathSync.native(named));
      fs.rmSync(foreseen);
      made += 1;
    }
  };
  await fc.assert(fc.property(tree, paths, agrees), { seed: SEED, numRuns: 40 });
  expect(made).toBeGreaterThan(50);
});

test('a plan and a preview answer as the system does once their steps are taken', async () => {
  const freshFolder = freshFolders();
  const kinds = new Set();
  const agrees = (before, after, names) => {
    const top = freshFolder();
    const [old, wanted] = [entriesOf(before, top), entriesOf(after, top)];
    write(old);
    // What the second tree does not name stays, so that planned links and those on the disk lead to each other.
    const disk = new PlannedDisk();
    const replaced = wanted.filter(([at, { type }]) => type !== 'folder' || new Map(old).get(at)?.type !== 'folder');
    const removed = old.filter(([at]) => replaced.some(([other]) => `${at}/`.startsWith(`${other}/`))).reverse();
    for (const [at] of removed) disk.set(at, { type: 'absent' });
    for (const [at, state] of wanted) disk.set(at, state);

    const files = names.map((each) => `${top}/${each}`);
    const answersOf = ({ realpathSync, statSync, lstatSync }) =>
      files.map((named) => ({
        real: answerOf(() => realpathSync(named)),
        stat: answerOf(() => typeOf(statSync(named))),
        lstat: /\/[abc]$/.test(named) && answerOf(() => typeOf(lstatSync(named))),
      }));
    const previewed = answersOf(overlayOf(disk.changes()));
    const planned = files.map((named) => answerOf(() => disk.follow(named)));

    for (const [at] of removed) (fs.lstatSync(at).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(at);
    write(wanted);
    const expected = answersOf({ ...fs, realpathSync: fs.realpathSync.native });
    expect(previewed).toEqual(expected);
    expect(planned).toEqual(files.map((named) => realPathOf(named) ?? 'io_error'));
    for (const { real } of expected) kinds.add(kindOf(real));
  };
  await fc.assert(fc.property(tree, tree, paths, agrees), { seed: SEED, numRuns: 40 });
  expect([...kinds].sort()).toEqual(['ELOOP', 'ENOENT', 'ENOTDIR', 'found']);
});

test('a plan writes where link/../f really leads, and refuses it outside its scope', () => {
  const world = scratchWorld({
    'ws/f': 'Beside the link.',
    'ws/deep/f': 'Beside its target.',
    'ws/deep/inner': { folder: true },
    'ws/link': { link: 'deep/inner' },
    'ws/alias': { link: 'link/../f' },
    'home/inner': { folder: true },
    'ws/out': { link: '/home/inner' },
    'ws/escape': { link: 'out/../f' },
  });
  const builder = new PlanBuilder({ roots: [world.ws], agentsFolders: [], workspace: world.ws });
  expect(builder.readText(world.path('ws/alias'))).toBe('Beside its target.');
  expect(() => builder.writeText(world.path('ws/escape'), '')).toThrow(
    errorWithCode('path_escape', world.path('home/f')),
  );
  builder.writeText(world.path('ws/alias'), 'Changed.');
  applyPlan(builder.toPlan('Change'), new Journal(world.app));
  expect(['ws/alias', 'ws/deep/f', 'ws/f'].map(world.read)).toEqual(['Changed.', 'Changed.', 'Beside the link.']);
});

test('a preview reads the skill that a planned link/../f really leads to', async () => {
  const world = scratchWorld({
    'ws/.agents/.spare/f/SKILL.md': skill('Beside the link.'),
    'ws/.agents/.spare/deep/f/SKILL.md': skill('Beside its target.'),
    'ws/.agents/.spare/deep/inner': { folder: true },
    'ws/.agents/.spare/link': { link: 'deep/inner' },
  });
  const options = { env: world.env, cwd: world.ws };
  const before = await resolveInSlices(await loadConfig(options));
  const builder = new PlanBuilder({ roots: [world.ws], agentsFolders: [], workspace: world.ws });
  builder.link(world.path('ws/.agents/skills/f'), '../.spare/link/../f');
  const { entries } = await resolveAfter(before, builder.toPlan('Link').steps, options);
  expect(entries.map(({ realPath }) => realPath)).toEqual([world.path('ws/.agents/.spare/deep/f/SKILL.md')]);
});

test('a plan makes a link that leads into a circle, or through a file', () => {
  const world = scratchWorld({ 'ws/circle': { link: 'circle' }, 'ws/file': '' });
  const builder = new PlanBuilder({ roots: [world.ws], agentsFolders: [], workspace: world.ws });
  builder.link(world.path('ws/a'), 'circle');
  builder.link(world.path('ws/b'), 'file/below');
  applyPlan(builder.toPlan('Link'), new Journal(world.app));
  expect(['ws/a', 'ws/b'].map((name) => fs.readlinkSync(world.path(name)))).toEqual(['circle', 'file/below']);
});
