import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { CoveredScripts } from '../../electron/trust/audit/scripts/covered-scripts.ts';
import { acceptAll, auditWorld, withAudit } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';

const NOT_ALL = '(more scripts, which are not covered)';
const hook = (command) => ({ json: { hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } } });

/** The item is a command, or has the given fields. */
function covered(world, item, { isGlobal = false, folder = isGlobal ? world.home : world.ws, variables } = {}) {
  const source = { tool: 'claude-code', folder, conditions: [], variables, path: `${folder}/.claude/settings.json` };
  const fields = typeof item === 'string' || Array.isArray(item) ? { commands: [{ run: item }] } : item;
  const scope = { root: isGlobal ? world.home : world.ws, home: world.home, isGlobal };
  return new CoveredScripts(scope).of([{ source, ...fields }]);
}
const names = (...args) => covered(...args).map(({ name }) => name);

const shared = createWorld({
  'ws/h/a.sh': 'true',
  'ws/h/b.js': '1',
  'ws/h/w.ps1': '1',
  'ws/h/with space.sh': 'true',
  'ws/h/plain.txt': 'true',
  'ws/h/pipe.sh': { pipe: true },
  'ws/h/parts/10-first': 'true',
  'ws/down': { link: 'h/parts' },
  'ws/bin/git': '#!/bin/sh',
  'ws/bin/notes.md': 'Text.',
  'ws/lib/x.so.1': 'x',
  'ws/src/app.ts': '1',
  'ws/index.js': '1',
  'ws/eslint.config.js': '1',
  'ws/state.json': '{}',
  'ws/package.json': { json: { scripts: { check: 'node h/b.js', prepare: 'sh h/a.sh', test: 'true' } } },
  'ws/web/package.json': { json: { scripts: { test: 'true' } } },
  'ws/web/h/a.sh': 'true',
});
afterAll(shared.dispose);
const A = ['h/a.sh'];

test.each([
  '$CLAUDE_PROJECT_DIR/h/a.sh',
  '"$CLAUDE_PROJECT_DIR"/h/a.sh',
  'bash "${CLAUDE_PROJECT_DIR}/h/a.sh"',
  '${CLAUDE_PROJECT_DIR:-.}/h/a.sh',
  '"${CLAUDE_PROJECT_DIR:-$(pwd)}"/h/a.sh',
  '${NOT_SET:-${ALSO_NOT:-$PWD}}/h/a.sh',
  '$GEMINI_PROJECT_DIR/h/a.sh',
  '$CURSOR_PROJECT_DIR/h/a.sh',
  '%CLAUDE_PROJECT_DIR%\\h\\a.sh',
  '& "$env:CLAUDE_PROJECT_DIR\\h\\a.sh"',
  '${workspaceFolder}${/}h${/}a.sh',
  '"$(git rev-parse --show-toplevel)/h/a.sh"',
  'bash "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/h/a.sh"',
  'sh `git rev-parse --show-toplevel`/h/a.sh',
  'R="$(git rev-parse --show-toplevel 2>/dev/null || echo .)"; S="$R/h"; exec "$S/a.sh"',
  'export D=h && sh $D/a.sh',
  'RUN="sh h/a.sh"; RUN="$RUN --fast"; $RUN',
  'cd "$CLAUDE_PROJECT_DIR/h" && ./a.sh',
  '(cd h; sh a.sh)',
  '.\\h\\a.sh',
  'h/\\a.sh',
  `sh -c 'D=h; . "$D/a.sh"'`,
  'eval "sh h/a.sh"',
  "trap 'h/a.sh' EXIT",
  'out=$(h/a.sh 2>&1)',
  'echo "It says $(sh h/a.sh)"',
  'if [ -x h/a.sh ]; then h/a.sh; fi',
  "# It doesn't matter.\nh/a.sh # It's run.",
  'case "$1" in src/app.ts|*.js) h/a.sh ;; esac',
  'env A=1 timeout 5 h/a.sh',
  'for f in h/a*.sh; do . "$f"; done',
  'sh <<END\nh/a.sh\nEND',
  'echo $((1 << n))\nh/a.sh',
  '$UNKNOWN/h/a.sh',
  'sh h/[a].s?',
  'sh h/{a,none}.sh',
  "sh $'h/\\x61.\\163h'",
  'S=h; S+=/a.sh; sh $S',
  'sh ${CI:+h/a.sh}',
  'A=(x); A+=(h/a.sh); sh "${A[0]}"',
  'mkdir -p out && cd out && ../h/a.sh',
  'sh down/../a.sh',
  'ls h/a*.sh | xargs -n1 sh',
  'for f in $(ls h/a*.sh); do sh $f; done',
])('%s names the script', (command) => expect(names(shared, command)).toEqual(A));

test.each([
  ['sh -e h/plain.txt', ['h/plain.txt']],
  ['node --env-file state.json h/b.js', ['h/b.js']],
  ['run-parts h/parts', ['h/parts/10-first']],
  ['find . -name "a.*" -exec sh {} \\;', ['h/a.sh', 'web/h/a.sh']],
  ['find h/parts -type f | xargs -I {} bash {}', ['h/parts/10-first']],
  ['bash < h/plain.txt', ['h/plain.txt']],
  ['cat h/plain.txt | tr -d x | sh', ['h/plain.txt']],
  ['eval "$(cat h/plain.txt)"', ['h/plain.txt']],
  ['C=$(<h/plain.txt); sh -c "$C"', ['h/plain.txt']],
  ['source <(sed 1d h/plain.txt)', ['h/plain.txt']],
  ['h/with\\ space.sh', ['h/with space.sh']],
  ['h/with space.sh', ['h/with space.sh']],
  ['powershell -ExecutionPolicy Bypass -File .\\h\\w.ps1', ['h/w.ps1']],
  [['node', '${workspaceFolder}/h/b.js'], ['h/b.js']],
  [['bash', '-lc', 'cd web && h/a.sh'], ['web/h/a.sh']],
  [{ commands: [{ run: './a.sh', cwd: '${workspaceFolder}/h' }] }, A],
  [{ commands: [{ run: 'sh "$S"', env: { S: 'h/plain.txt' } }] }, ['h/plain.txt']],
  ['npm run check', ['h/b.js', 'package.json: check']],
  ['npm ci', ['h/a.sh', 'package.json: prepare']],
  ['cd web && npm test', ['web/package.json: test']],
  ['npx eslint -c eslint.config.js src/app.ts', ['eslint.config.js']],
  ['PATH=./bin:$PATH git status', ['bin/git']],
  // These only write, read or check a file.
  ['npx prettier --write src/app.ts src/*.ts', []],
  ['F=src/app.ts; uv run ruff check "$F"; git add src/app.ts', []],
  ['jq . < state.json > h/b.js; cat h/a.sh; echo "Run h/a.sh" # h/a.sh', []],
  ['node "$SOME_FILE"; echo $((A * 2)); find . -name "*.js"', []],
  ['find src -exec wc {} +; ls src/*.ts | xargs npx prettier', []],
  ['sh h/pipe.sh; sh < h/pipe.sh', []],
])('%j names %j', (item, expected) => expect(names(shared, item)).toEqual(expected));

test.each([
  ['NODE_OPTIONS', '--require ./h/b.js', ['h/b.js']],
  ['BASH_ENV', '${CLAUDE_PROJECT_DIR}/h/plain.txt', ['h/plain.txt']],
  ['PATH', './bin:${PATH}', ['bin/git']],
  ['LD_PRELOAD', '/usr/lib/none.so lib/x.so.1', ['lib/x.so.1']],
  ['GIT_SSH_COMMAND', 'sh h/plain.txt', ['h/plain.txt']],
  ['STATE_FILE', 'state.json', []],
])('the variable %s=%s names %j', (name, value, expected) =>
  expect(names(shared, { commands: [{ run: [], env: { [name]: value } }] })).toEqual(expected),
);

test("a place has its own variables, and its folder is the project's", () => {
  const variables = { extensionPath: shared.path('ws/web') };
  expect(names(shared, ['sh', '${extensionPath}/h/a.sh'], { variables })).toEqual(['web/h/a.sh']);
  const nested = { folder: shared.path('ws/web') };
  expect(names(shared, '$CLAUDE_PROJECT_DIR/h/a.sh', nested)).toEqual(['web/h/a.sh']);
  expect(names(shared, '$(git rev-parse --show-toplevel)/h/a.sh', nested)).toEqual(A);
});

test('a root with odd characters in its name hides no script', () => {
  const world = scratchWorld({ 'a $b=c,%d% (e)/h/a.sh': '. "$(dirname "$0")/b"', 'a $b=c,%d% (e)/h/b': 'true' });
  const ws = world.path('a $b=c,%d% (e)');
  expect(names({ ...world, ws }, 'cd "$CLAUDE_PROJECT_DIR" && "$CLAUDE_PROJECT_DIR"/h/a.sh')).toEqual([
    'h/a.sh',
    'h/b',
  ]);
});

test('a folder is covered whole, but for what programs write there', () => {
  const world = scratchWorld({
    'ws/p/a.md': 'h/not-run.sh',
    'ws/p/deep-er/LICENCE': '',
    'ws/p/__pycache__/a.pyc': '',
    'ws/p/loop': { link: '.' },
    'ws/p/away': { link: '/outside' },
    'ws/h/not-run.sh': '',
    'outside/x.js': '',
  });
  expect(names(world, { files: [`${world.ws}/p/`] })).toEqual(['p/a.md', 'p/away', 'p/deep-er/LICENCE', 'p/loop']);
});

test.each([
  ['a.sh', 'source "$(dirname "$0")/lib/b"', 'lib/b'],
  [
    'a.sh',
    '\uFEFF#!/bin/bash\r\nD="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\r\nS="$D/b.js"\r\ncat | node "$S"\r\n',
    'b.js',
  ],
  ['a.sh', '. "${0%/*}/b.sh"', 'b.sh'],
  ['a.sh', 'cd "$CLAUDE_PROJECT_DIR/h"\ncat | npx tsx b.ts', 'b.ts'],
  ['a.sh', 'exec bash "$(dirname "$0")/steps/$1.sh"', 'steps/b.sh'],
  ['a.sh', 'python3 "$SET_ELSEWHERE/b.py"', 'b.py'],
  ['a', '#!/usr/bin/env -S node --no-warnings\nrequire("./b")', 'b.js'],
  ['a.js', "const { x } = require('./lib')", 'lib/index.js'],
  ['a.mjs', 'import {\n  x,\n} from "./b.mjs";', 'b.mjs'],
  ['a.ts', "await import('./b.js')", 'b.ts'],
  ['a.js', "spawnSync('bash', [path.join(__dirname, 'lib', 'b.sh')])", 'lib/b.sh'],
  ['a.js', "execSync('sh h/b.txt')", 'b.txt'],
  ['a.py', 'import os, b', 'b.py'],
  ['a.py', 'from .lib import (\n  b as c,\n)', 'lib/b.py'],
  ['a.py', 'try:\n    from utils.b import c', 'utils/b.py'],
  ['a.py', 'subprocess.run([sys.executable, str(HERE / "b.py")])', 'b.py'],
  ['a.ps1', '. (Join-Path $PSScriptRoot "b.ps1")', 'b.ps1'],
  ['a.cmd', '@echo off\r\ncall "%~dp0b.cmd"', 'b.cmd'],
])('%s with %j also covers %s', (name, text, other) => {
  const world = scratchWorld({ [`ws/h/${name}`]: text, [`ws/h/${other}`]: 'true', 'ws/h/other.sh': '' });
  expect(names(world, `h/${name}`)).toEqual([`h/${name}`, `h/${other}`]);
});

test('a script is read in the language that runs it, and beside the link that starts it', () => {
  const world = scratchWorld({
    'ws/h/link': { link: '../shell.js' },
    'ws/shell.js': 'node "$(dirname "$0")/bare"',
    'ws/h/bare': "require('./b')",
    'ws/h/b.js': '',
  });
  expect(names(world, 'sh h/link')).toEqual(['h/b.js', 'h/bare', 'h/link', 'shell.js']);
});

test("a script's data and types are not covered, and the script that it is told to start is", () => {
  const world = scratchWorld({
    'ws/h/a.ts': "import type { T } from './types';\nimport rules from './rules.json';\nread('./state.log')",
    'ws/h/types.ts': '',
    'ws/h/rules.json': '{}',
    'ws/h/state.log': '',
    'ws/h/start.sh': '',
  });
  expect(names(world, 'bun h/a.ts start')).toEqual(['h/a.ts', 'h/start.sh']);
});

const INSTALLED = { 'node_modules/prettier/cli.js': '1', 'node_modules/.bin/prettier': { link: '../prettier/cli.js' } };
const PRETTIER = ['node_modules/.bin/prettier', 'node_modules/prettier/cli.js'];
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, it]) => [`${folder}/${name}`, it]));
const gitIn =
  (world, folder) =>
  (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: world.path(folder),
      env: world.env,
      stdio: 'ignore',
    });

test('an installed program is covered only where the repository may have committed it', () => {
  const world = scratchWorld({ ...below('ws', INSTALLED), 'ws/package.json': '{}' });
  const git = gitIn(world, 'ws');
  expect(names(world, 'npx prettier')).toEqual(PRETTIER);
  git('init');
  git('add', 'package.json');
  git('update-index', '--index-version', '4');
  expect(names(world, 'npx prettier')).toEqual([]);
  git('add', 'node_modules/.bin');
  expect(names(world, 'npx prettier')).toEqual(PRETTIER);
});

test('a worktree and a submodule each say by their own index what is installed', () => {
  const world = scratchWorld({ 'ws/package.json': '{}' });
  const git = gitIn(world, 'ws');
  git('init');
  git('add', '.');
  git('commit', '-m', 'Start');
  git('worktree', 'add', '../tree');
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', world.ws, 'sub');
  world.write({ ...below('tree', INSTALLED), ...below('ws/sub', INSTALLED) });
  expect(names({ ...world, ws: world.path('tree') }, 'npx prettier')).toEqual([]);
  expect(names(world, 'cd sub && npx prettier')).toEqual([]);
  gitIn(world, 'ws/sub')('add', '.');
  expect(names(world, 'cd sub && npx prettier')).toEqual(PRETTIER.map((name) => `sub/${name}`));
});

test("bytecode and a folder's data are covered once they are committed", () => {
  const files = ['p/__pycache__/a.cpython-312.pyc', 'p/a.py', 'p/state.json'];
  const world = scratchWorld(Object.fromEntries(files.map((name) => [`ws/${name}`, ''])));
  const [git, folder] = [gitIn(world, 'ws'), { files: [`${world.ws}/p/`] }];
  git('init');
  expect([names(world, folder), names(world, 'python p/a.py')]).toEqual([['p/a.py'], ['p/a.py']]);
  git('add', '.');
  expect([names(world, folder), names(world, 'python p/a.py')]).toEqual([files, files.slice(0, 2)]);
});

test.each([
  ['./run', 'a/x.sh', 'b/x.sh'],
  ['run/x.sh', 'a', 'b'],
])('a link that is turned to another covered script counts as a change to %s', (start, ...targets) => {
  const [before, after] = targets.map((link) => {
    const world = scratchWorld({ 'ws/a/x.sh': 'one', 'ws/b/x.sh': 'two', 'ws/run': { link } });
    return covered(world, `${start} --force; a/x.sh; b/x.sh`).map(({ hash }) => hash);
  });
  expect(after).not.toEqual(before);
});

test('a script is followed from each folder in which it is started', () => {
  const world = scratchWorld({ 'ws/go.sh': './x.sh', 'ws/web.sh': 'cd web && ../go.sh', 'ws/web/x.sh': '' });
  expect(names(world, './go.sh; ./web.sh')).toEqual(['go.sh', 'web.sh', 'web/x.sh']);
});

test('a script whose language is not read says so', () => {
  const world = scratchWorld({ 'ws/Makefile': 'all:\n\tsh a.sh', 'ws/a.rb': 'load "b"' });
  const notes = covered(world, 'make; ruby a.rb').map(({ note }) => note);
  expect(notes).toEqual(Array(2).fill(expect.stringContaining('may not be covered')));
});

test("in the user's own set-up, a path in the project names nothing", () => {
  const world = scratchWorld({ 'home/h/a.sh': './h/b.sh; . "$(dirname "$0")/c"', 'home/h/b.sh': '', 'home/h/c': '' });
  const own = (item) => names(world, item, { isGlobal: true });
  for (const start of [
    '.',
    '$CLAUDE_PROJECT_DIR',
    '${CLAUDE_PROJECT_DIR:-.}',
    '$(git rev-parse --show-toplevel)',
    '$X',
  ])
    expect(own(`sh ${start}/h/b.sh`)).toEqual([]);
  for (const start of ['~', '"$HOME"', world.home, 'cd ~ && .']) expect(own(`${start}/h/b.sh`)).toEqual(['h/b.sh']);
  expect(own('~/h/a.sh')).toEqual(['h/a.sh', 'h/c']);
});

test('a text is given only where it may be shown, and a note says why not', () => {
  const world = scratchWorld({
    'ws/a.sh': 'é',
    'ws/long.sh': '#'.repeat(256 * 1024 + 1),
    'ws/latin.sh': Buffer.from('# é\nsh a.sh', 'latin1'),
    'ws/program': Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0]),
    'ws/.env': 'A=1',
    'ws/.env.local': { link: 'values' },
    'ws/values': 'A=1',
    'ws/away.sh': { link: '/outside/x.sh' },
    'ws/package.json': { json: { scripts: { go: 'true' } } },
    'outside/x.sh': 'outside',
  });
  const command = './long.sh; ./latin.sh; ./program; . .env; . .env.local; ./away.sh; ../outside/x.sh; npm run go';
  expect(covered(world, command).map(({ name, text, note }) => [name, text ?? note])).toEqual([
    ['.env', expect.stringContaining('may hold credentials')],
    ['.env.local', 'A link to values'],
    ['a.sh', 'é'],
    ['away.sh', expect.stringContaining('lies outside')],
    ['latin.sh', expect.stringContaining('not UTF-8')],
    ['long.sh', expect.stringContaining('too long to show, and what it runs in turn is not covered')],
    ['package.json: go', 'true'],
    ['program', expect.stringContaining('not text')],
    ['values', expect.stringContaining('may hold credentials')],
  ]);
});

test('a limit that cuts the search is listed among the scripts', () => {
  const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));
  const world = scratchWorld({
    ...many(202, (at) => [`ws/chain/${at}.js`, `require('./${at + 1}')`]),
    ...many(1001, (at) => [`ws/wide/${at}.sh`, '']),
    'ws/all.sh': 'for f in wide/1*.sh wide/2*.sh; do sh $f; done',
    'ws/loop.sh': './loop.sh',
  });
  expect(names(world, 'node chain/1.js')).toHaveLength(201);
  expect(names(world, './loop.sh')).toEqual(['loop.sh']);
  const cut = ['node chain/0.js', './all.sh', { files: [`${world.ws}/wide/`] }, `${'$('.repeat(30)}./loop.sh`];
  for (const item of [...cut, `${'x;'.repeat(60_000)}./loop.sh`]) expect(names(world, item)).toContain(NOT_ALL);
});

test('no text makes the search fail, or leave the root', () => {
  const pieces = [
    ...'"\'`$(){}|&;<>\\\n #=*%\0',
    '<<',
    'case x in',
    'sh -c ',
    'cd ',
    '../',
    'h/a.sh',
    'eval ',
    'A',
    '[[',
  ];
  const command = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((each) => each.join(''));
  const staysInside = (text) => names(shared, text).every((name) => !name.startsWith('..'));
  fc.assert(fc.property(command, staysInside), { seed: 1, numRuns: 500 });
});

test('a change to what a wrapper runs brings the item back, and a change to its data does not', async () => {
  const world = scratchWorld({
    'ws/.claude/settings.json': hook('"$CLAUDE_PROJECT_DIR"/h/run.sh'),
    'ws/h/run.sh': 'node "$(dirname "$0")/main.js" >> h/out.log',
    'ws/h/main.js': 'one()\n',
  });
  await acceptAll(world);
  fs.writeFileSync(world.path('ws/h/out.log'), 'Ran.');
  expect((await auditWorld(world)).items).toMatchObject([{ state: 'accepted', scripts: ['h/main.js', 'h/run.sh'] }]);
  world.write({ 'ws/h/main.js': 'two()\n' });
  const [item] = (await auditWorld(world)).items;
  expect(item).toMatchObject({ state: 'changed', changes: [{ label: 'h/main.js' }] });
  expect((await withAudit(world, {}, (audit) => audit.scripts(item.fingerprint)))[0].text).toBe('two()\n');
});
