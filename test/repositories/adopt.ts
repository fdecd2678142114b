// `node test/repositories/adopt.ts REPOSITORY…` adopts a copy of each, and says what a tool lost or got twice by it.
// It starts nothing that a repository holds: approving lets an export copy a server or a hook, and no more.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isInUse, LOADING_TOOL_IDS } from '../../shared/loading.ts';
import { createWorld, type World } from '../support/world.ts';

/** Shorter lines, such as headings and fences, repeat in any text. */
const MIN_LINE = 40;

function digestOf(folder: string): string {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) => {
    const file = path.join(entry.parentPath, entry.name);
    if (path.relative(folder, file).split(path.sep)[0] === '.git') return [];
    const content = entry.isSymbolicLink() ? fs.readlinkSync(file) : entry.isFile() ? fs.readFileSync(file) : '';
    return `${file} ${fs.lstatSync(file).mode} ${hash('sha256', content)}`;
  });
  return hash('sha256', entries.sort().join('\n'));
}

/** Instructions and rules may move, so they are compared by their lines, less links' targets. All else goes by name. */
function thingsOf({ kind, id, path: file, state, cut }): string[] {
  if (kind !== 'instructions' && kind !== 'rule') return [`${kind} ${kind === 'settings' ? '' : id}`];
  const body = fs
    .readFileSync(file, 'utf8')
    .split('\n', cut?.line)
    .join('\n')
    .replace(/^\ufeff?---\r?\n.*?^---/ms, '');
  const lines = body.split('\n').map((line) => line.trim().replace(/\]\([^)]*\)/g, ']'));
  const when = state === 'on-demand' ? 'on demand' : 'always';
  return lines.flatMap((line) => (line.length >= MIN_LINE && !line.startsWith('<!--') ? `${when}: ${line}` : []));
}

async function loadedBy(world: World): Promise<Map<string, string[]>> {
  const { items } = await world.json('audit');
  const loaded = new Map<string, string[]>();
  for (const tool of LOADING_TOOL_IDS) {
    const { entries } = await world.json('inspect', '--as', tool, '--assume-trusted');
    const hooks = items.filter(({ kind, gates }) => kind === 'hook' && gates.some((gate) => gate.tool === tool));
    const inUse = entries.filter(({ state, sameAs, isUnopened }) => isInUse(state) && !sameAs && !isUnopened);
    loaded.set(tool, [...inUse.flatMap(thingsOf), ...hooks.map(({ text }) => `hook ${text.split('\n')[0]}`)]);
  }
  return loaded;
}

function faultsBetween(before: Map<string, string[]>, after: Map<string, string[]>, team: string[]): string[] {
  return [...before].flatMap(([tool, had]) => {
    const [was, is] = [had, after.get(tool)].map((things) => Map.groupBy(things, String));
    const lost = [...was.keys()].filter((thing) => !is.has(thing) && !is.has(thing.replace(/^on demand:/, 'always:')));
    // A line may stand twice in the text that another tool had, and then arrives so.
    const most = (thing: string) =>
      Math.max(1, ...[...before.values()].map((all) => all.filter((each) => each === thing).length));
    const doubled = [...is].flatMap(([thing, { length }]) =>
      length > 1 && !/^(?:settings|on demand)/.test(thing) && length > most(thing) ? thing : [],
    );
    const describe = (what: string, things: string[]) =>
      things.length > 0
        ? `${tool} ${what} ${things.length}, such as ${JSON.stringify(things.slice(0, 2)).slice(0, 240)}`
        : [];
    return [describe('lost', lost), describe('has twice', team.includes(tool) ? doubled : [])].flat();
  });
}

async function tryOn(world: World): Promise<{ outcome: string; faults: string[] }> {
  const [bytes, before] = [digestOf(world.ws), await loadedBy(world)];
  const faults: string[] = [];
  const plans = [];
  for (const stage of ['unapproved', 'approved']) {
    for (const { kind, id, fingerprint } of stage === 'approved' ? await world.json('trust', 'list') : [])
      if (kind !== 'task') await world.run(['trust', 'approve', kind, id, '--fingerprint', fingerprint]);
    const { code, stdout, stderr } = await world.run(['adopt', '--write', '--json']);
    if (code !== 0) return { outcome: 'failed', faults: [...faults, `${stage}: ${stderr}${stdout.slice(0, 300)}`] };
    plans.push(JSON.parse(stdout));
    const team = plans[0].tokens.map(({ tool }) => tool);
    const found = faultsBetween(before, await loadedBy(world), team);
    faults.push(
      ...found.filter((fault) => !faults.some((known) => known.endsWith(fault))).map((fault) => `${stage}: ${fault}`),
    );
    const again = await world.json('adopt', '--write');
    if (again.applied) {
      plans.push(again);
      faults.push(`${stage}: a second adopt changed ${again.files.map((file) => path.relative(world.ws, file.path))}`);
    }
  }
  const { findings = [] } = await world.json('export', '--check').catch(() => ({}));
  const left = findings.filter(({ state }) => ['missing', 'drifted', 'unreadable'].includes(state)).length;
  for (const _ of plans.filter(({ applied }) => applied)) await world.run(['undo', '--create']);
  if (digestOf(world.ws) !== bytes) faults.push('Undo did not restore every byte.');
  const [{ files, conflicts, tokens }] = plans;
  if (files.length === 0) faults.push('There was nothing to adopt.');
  const cost = tokens.map((each) => `${each.tool} ${each.before}→${each.after}`).join(', ');
  return {
    outcome: `${files.length} files, ${conflicts.length} in conflict, ${left} copies left out of sync; ${cost}`,
    faults,
  };
}

for (const repository of process.argv.slice(2)) {
  const world = createWorld();
  try {
    fs.cpSync(repository, world.ws, { recursive: true, verbatimSymlinks: true });
    const { outcome, faults } = await tryOn(world);
    // What stands twice is shown but is no failure, since adopt keeps both wordings of a paragraph on purpose.
    const hasFailed = faults.some((fault) => !/^\w+: [\w-]+ has twice/.test(fault));
    console.log([`${hasFailed ? '✗' : '✓'} ${path.basename(repository)}: ${outcome}`, ...faults].join('\n    '));
    if (hasFailed) process.exitCode = 1;
  } finally {
    world.dispose();
  }
}
