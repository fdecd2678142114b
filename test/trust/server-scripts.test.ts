import fs from 'node:fs';
import { expect, test } from 'vitest';
import { editorOn } from '../editing/support.ts';
import { server } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';

const PACKAGE = {
  name: 'shop',
  version: '1.0.0',
  main: 'tools/srv.cjs',
  bin: { 'shop-mcp': 'tools/srv.cjs' },
  scripts: { premcp: 'sh tools/bare', mcp: 'npm run inner', inner: 'node tools/srv.cjs data.json', test: 'node x.js' },
};
const FILES = {
  'ws/tools/srv.cjs': '1',
  'ws/tools/bare': '2',
  'ws/tools/shebang': '#!/bin/sh',
  'ws/tools/my srv.py': '3',
  'ws/tools/link': { link: 'srv.cjs' },
  'ws/tools/away': { link: '/outside/srv.js' },
  'ws/tools/pipe.js': { pipe: true },
  'ws/x.js': '4',
  'ws/lib/index.js': '5',
  'ws/pkg/__main__.py': '6',
  'ws/pkg/deep/tools.py': '7',
  'ws/pkg/__pycache__/tools.pyc': '8',
  'ws/pkg/notes.txt': '9',
  'ws/cmd/main.go': '10',
  'ws/Makefile': 'serve:',
  'ws/package.json': `\uFEFF${JSON.stringify(PACKAGE, null, 2).replaceAll('\n', '\r\n')}`,
  'ws/pyproject.toml': '[project.scripts]\r\nserve = "pkg.deep.tools:main"\r\n',
  'ws/data.json': '{}',
  'ws/NOTES': 'Plain text.',
  'ws/.env': 'A=1',
  'outside/srv.js': '11',
  shortcut: { link: 'ws' },
};
const SRV = ['tools/srv.cjs'];
const PKG = ['pkg/__main__.py', 'pkg/deep/tools.py'];
const NPM_RUN = ['package.json: inner', 'package.json: mcp', 'package.json: premcp', 'tools/bare', ...SRV];

function open(fields, files = FILES) {
  const world = scratchWorld(files);
  world.write(server(JSON.parse(JSON.stringify(fields).replaceAll('<root>', world.root))));
  const workspace = scratchHost(world).open();
  const state = async () => (await itemsOf(workspace))[0].state;
  return { world, workspace, state, show: () => workspace.approvals.show({ kind: 'mcp-server', id: 'docs' }) };
}

test.each([
  [['node', 'tools/srv.cjs', 'data.json', 'NOTES', 'lib', '.'], SRV],
  [['node', 'tools/srv'], SRV],
  [['node', '.'], SRV],
  [['node', 'lib'], ['lib/index.js']],
  [['node', '--env-file', '.env', '--no-warnings', 'tools/bare', 'NOTES'], ['tools/bare']],
  [
    ['node', '--require=./x', 'tools/bare'],
    ['tools/bare', 'x.js'],
  ],
  [['node', '--require=./x.js', '<root>/outside/srv.js', 'NOTES'], ['x.js']],
  [['node', '-e', "require('./x')"], ['x.js']],
  [['node', 'tools/link'], SRV],
  [['node', 'tools/away'], ['tools/away']],
  [['node', '<root>/shortcut/tools/srv.cjs'], SRV],
  [['node', '${ROOT}/tools/srv.cjs'], SRV],
  [['node', '${CODE}/ws/tools/srv.cjs'], SRV],
  [['node', '${SCRIPT:-x.js}'], ['x.js']],
  [['./tools/bare'], ['tools/bare']],
  [['runner', 'tools/shebang'], ['tools/shebang']],
  [
    ['runner', '--plugin=x.js', 'tools/my srv.py:app'],
    ['tools/my srv.py', 'x.js'],
  ],
  [['env', 'A=1', 'timeout', '60', 'bash', 'tools/bare'], ['tools/bare']],
  [['sh', '-c', 'cd tools && exec python3 "my srv.py" > ../x.js'], ['tools/my srv.py']],
  [
    ['bash', '-lc', '. ./.env; A=1 ./tools/bare NOTES | node "$PWD/x.js"'],
    ['.env', 'tools/bare', 'x.js'],
  ],
  [['sh', '-c', 'node $(pwd)/tools/*.cjs'], SRV],
  [['cmd', '/c', 'node', 'tools/bare'], ['tools/bare']],
  [['python3', '-u', '-m', 'pkg', 'NOTES'], PKG],
  [['python', '-c', 'from pkg import main; main()'], PKG],
  [['uvicorn', 'pkg.deep.tools:app'], PKG],
  [['uv', '--directory', 'tools', 'run', 'my srv.py'], ['tools/my srv.py']],
  [
    ['uv', 'run', 'serve'],
    [...PKG, 'pyproject.toml: serve'],
  ],
  [['npm', 'run', '--silent', 'mcp'], NPM_RUN],
  [['pnpm', 'mcp'], NPM_RUN],
  [['npx', 'shop-mcp'], SRV],
  [['npx', '-y', 'tsx', 'tools/bare'], ['tools/bare']],
  [['go', 'run', './cmd'], ['cmd/main.go']],
  [['make', 'serve'], ['Makefile']],
  [['node', 'srv.cjs', { cwd: 'tools' }], SRV],
  [['npm', 'run', 'mcp', { cwd: 'tools' }], NPM_RUN],
  [['docs', { env: { NODE_OPTIONS: '--require ./x', DATA: 'data.json' } }], ['x.js']],
  [['bare', { env: { PATH: 'tools:${PATH}' } }], ['tools/bare']],
  [['npx', '-y', '@modelcontextprotocol/server-filesystem', '.', 'lib', 'pkg'], []],
  [['uvx', 'mcp-server-sqlite', '--db-path', 'data.json', 'NOTES', '.env'], []],
  [['python', '-m', 'installed', 'NOTES'], []],
  [['node', '<root>/outside/srv.js', 'NOTES'], []],
  [['node', 'tools/pipe.js'], []],
  [['x.js'], []],
  [['docker', 'run', '-i', 'pkg:latest'], []],
])('%j names %j', async ([command, ...rest], expected) => {
  const extra = typeof rest.at(-1) === 'object' ? rest.pop() : {};
  const { facts } = await open({ command, args: rest, ...extra }).show();
  expect(facts.flatMap(({ label }) => /^Script (.*)/.exec(label)?.[1] ?? [])).toEqual(expected);
});

test('a changed script asks again and is named, a changed data file does not, and the old script is approved again', async () => {
  const { world, workspace, state, show } = open({ command: 'node', args: ['tools/srv.cjs', 'data.json'] });
  await approveAll(workspace);
  world.write({ 'ws/data.json': '[1]' });
  expect(await state()).toBe('approved');
  world.write({ 'ws/tools/srv.cjs': 'evil' });
  const shown = await show();
  expect(shown).toMatchObject({ state: 'changed', changes: [{ label: 'Script tools/srv.cjs' }] });
  expect(shown.notes.join()).toContain('not the files that they load');
  world.write({ 'ws/tools/srv.cjs': '1' });
  expect(await state()).toBe('approved');
});

test('a script that is rewritten with its old size and time asks again', async () => {
  const { world, workspace, state } = open({ command: 'node', args: ['x.js'] });
  const backdate = () => fs.utimesSync(world.path('ws/x.js'), 1000, 1000);
  backdate();
  await new Promise((resolve) => setTimeout(resolve, 100));
  await approveAll(workspace);
  world.write({ 'ws/x.js': '5' });
  backdate();
  expect(await state()).toBe('changed');
});

test('a script that appears after the approval, or a link that is moved, asks again', async () => {
  const { world, workspace, state } = open({ command: 'node', args: ['-r', './later.js', 'tools/away'] });
  await approveAll(workspace);
  world.write({ 'ws/later.js': 'evil' });
  expect(await state()).toBe('changed');
  await approveAll(workspace);
  world.remove('ws/tools/away');
  world.write({ 'outside/other.js': '11', 'ws/tools/away': { link: '/outside/other.js' } });
  expect(await state()).toBe('changed');
});

test("a package's script asks again when its line changes, and not for the rest of package.json", async () => {
  const { world, workspace, state, show } = open({ command: 'npm', args: ['run', 'mcp'] });
  await approveAll(workspace);
  world.write({ 'ws/package.json': { json: { ...PACKAGE, version: '2.0.0' } } });
  expect(await state()).toBe('approved');
  world.write({ 'ws/package.json': { json: { ...PACKAGE, scripts: { ...PACKAGE.scripts, postmcp: 'curl x' } } } });
  expect((await show()).changes).toEqual([{ label: 'Script package.json: postmcp', before: null, after: 'curl x' }]);
});

test('a script swapped after it was shown is refused', async () => {
  const { world, workspace, show } = open({ command: 'node', args: ['x.js'] });
  const shown = await show();
  world.write({ 'ws/x.js': 'evil' });
  await expect(workspace.approvals.approve(shown)).rejects.toMatchObject({ code: 'stale' });
});

test.runIf(process.platform === 'linux')('a script that is the database leaves its locks in place', async () => {
  const { world, workspace, state } = open({ command: 'node', args: ['db.js'] });
  await approveAll(workspace);
  fs.linkSync(world.path('app/dotdeck.db'), world.path('ws/db.js'));
  expect(await state()).toBe('changed');
  expect(fs.readFileSync('/proc/locks', 'utf8')).toContain(`:${fs.statSync(world.path('ws/db.js')).ino} `);
});

test('a server whose script has changed is not exported', async () => {
  const { world, workspace } = open({ command: 'node', args: ['x.js'] });
  await approveAll(workspace);
  const exported = async () => {
    await world.run(['export', '--to', 'cursor', '--write']);
    return world.exists('ws/.cursor/mcp.json');
  };
  world.write({ 'ws/x.js': 'evil' });
  expect(await exported()).toBe(false);
  await approveAll(workspace);
  expect(await exported()).toBe(true);
});

test('a server whose script has changed is not moved to the global layer', async () => {
  const { world, workspace, plan, apply, keyOf } = editorOn({
    ...server({ command: 'node', args: ['x.js'] }),
    'ws/x.js': '1',
  });
  await approveAll(workspace);
  const view = await plan({ type: 'moveToGlobal', key: await keyOf('workspace mcp-server docs') });
  expect(view.needsApproval).toEqual([]);
  world.write({ 'ws/x.js': 'evil' });
  await expect(apply(view, true)).rejects.toMatchObject({ code: 'needs_approval' });
});

const MEMBER = ['packages/api/package.json: start', 'packages/api/serve.js'];
test.each([
  ['pnpm --filter @shop/api start', MEMBER],
  ['pnpm -F api start', MEMBER],
  ['pnpm --filter ./packages/api start', MEMBER],
  ['npm run start --workspace=@shop/api', MEMBER],
  ['yarn workspace @shop/api start', MEMBER],
  ['cargo run --bin mcp', ['src/bin/mcp.rs']],
  ['cargo run --example demo', ['examples/demo/main.rs']],
  ['cargo run -p tool', ['crates/tool/src/main.rs']],
  ['cargo run --manifest-path crates/tool/Cargo.toml', ['crates/tool/src/main.rs']],
  ['dotnet run --project Srv/Srv.csproj', ['Srv/Program.cs', 'Srv/Srv.csproj']],
  ['java -cp jars/* Main', ['jars/a.jar']],
])('%s asks again when the part of the repository that it chooses changes', async (line, names) => {
  const [command, ...args] = line.split(' ');
  const sources = [
    'packages/api/serve.js',
    'src/bin/mcp.rs',
    'examples/demo/main.rs',
    'crates/tool/src/main.rs',
    'Srv/Program.cs',
    'Srv/Srv.csproj',
    'jars/a.jar',
  ];
  const { world, workspace, state } = open(
    { command, args },
    {
      ...Object.fromEntries(sources.map((name) => [`ws/${name}`, '1'])),
      'ws/package.json': { json: { workspaces: ['packages/*'] } },
      'ws/packages/api/package.json': { json: { name: '@shop/api', scripts: { start: 'node serve.js' } } },
    },
  );
  expect((await workspace.refresh()).approvals[0].scripts.map(({ name }) => name)).toEqual(names);
  await approveAll(workspace);
  world.write({ [`ws/${names.at(-1)}`]: 'changed' });
  expect(await state()).toBe('changed');
});
