import { expect, test } from 'vitest';
import { errorWithCode } from '../../support/errors.ts';
import { config } from '../../support/resolution.ts';
import { skill } from '../../support/world.ts';
import { toolsIn } from './support.ts';

const EVERY_ARGUMENT = { pattern: 'a', content: 'new', old_text: 'outside', new_text: 'new' };
const TOOLS = ['read_file', 'list_files', 'search_files', 'write_file', 'edit_file'];

test.each(TOOLS)('%s refuses every way out of the workspace', async (tool) => {
  const { world, prepare } = await toolsIn({
    'out/a.txt': 'outside',
    'out/deep': { folder: true },
    'ws-other/a.txt': 'outside',
    'ws/file': { link: '/out/a.txt' },
    'ws/folder': { link: '/out/deep' },
    'ws/dangling': { link: '/out/new.txt' },
    'ws/chain': { link: 'dangling' },
    'ws/back': { link: 'folder/../new.txt' },
    'ws/circle': { link: 'circle' },
  });
  const written = ['..', '../out/a.txt', '../out/new.txt', '../ws-other/a.txt', world.path('out/a.txt'), '~/a.txt'];
  for (const path of [...written, 'file', 'folder', 'folder/new/a.txt', 'dangling', 'dangling/a', 'chain', 'back']) {
    await expect(prepare(tool, { ...EVERY_ARGUMENT, path }), path).rejects.toThrow(errorWithCode('path_escape'));
  }
  await expect(prepare(tool, { ...EVERY_ARGUMENT, path: 'circle' })).rejects.toThrow(
    errorWithCode('io_error', 'circle'),
  );
});

test.each(TOOLS)('%s checks the place again when it runs', async (tool) => {
  const { world, prepare } = await toolsIn({ 'out/a.txt': 'outside', 'ws/sub/a.txt': 'outside' });
  const call = await prepare(tool, { ...EVERY_ARGUMENT, path: 'sub/a.txt' });
  world.remove('ws/sub');
  world.write({ 'ws/sub': { link: '/out' } });
  await expect(call.run()).rejects.toThrow(errorWithCode('path_escape'));
  expect(world.read('out/a.txt')).toBe('outside');
});

test('a write that was approved for one place does not go to another in the workspace', async () => {
  const { world, prepare } = await toolsIn({ 'ws/.git/hooks': { folder: true } });
  const call = await prepare('write_file', { path: 'sub/pre-commit', content: 'x' });
  world.write({ 'ws/sub': { link: '.git/hooks' } });
  await expect(call.run()).rejects.toThrow(errorWithCode('file_changed', 'another place'));
});

test("a skill's real folder can be read, but not written or left", async () => {
  const { world, call } = await toolsIn({
    'home/.agents/store/pdf/SKILL.md': skill('PDFs'),
    'home/.agents/store/pdf/guide.md': 'The guide',
    'home/.agents/store/other.md': 'Other',
    'home/.agents/store/linked.md': skill('Linked'),
    'home/.agents/skills/pdf': { link: '../store/pdf' },
    'home/.agents/skills/linked/SKILL.md': { link: '../../store/linked.md' },
    'home/.agents/skills/linked/notes.md': 'Notes',
  });
  const at = (name: string) => world.path('home/.agents', name);
  expect(await call('read_file', { path: at('skills/pdf/guide.md') })).toBe('1\tThe guide');
  expect(await call('read_file', { path: at('skills/linked/notes.md') })).toBe('1\tNotes');
  expect(await call('search_files', { path: at('skills/pdf'), pattern: 'guide' })).toContain('guide.md:1:The guide');
  await expect(call('write_file', { path: at('skills/pdf/guide.md'), content: '' })).rejects.toThrow(
    errorWithCode('path_escape'),
  );
  await expect(call('read_file', { path: at('store/other.md') })).rejects.toThrow(errorWithCode('path_escape'));
});

test('reading or editing a private file needs consent, by either name and in any case', async () => {
  const { prepare } = await toolsIn({ 'ws/settings': { link: '.env' }, 'ws/.env.ci': { link: 'plain' } });
  for (const tool of ['read_file', 'write_file', 'edit_file']) {
    for (const path of ['.env', 'a/.ENV.local', '.envrc', 'tls.PEM', 'id_ed25519', '.npmrc', 'settings', '.env.ci']) {
      expect((await prepare(tool, { ...EVERY_ARGUMENT, path })).caution, path).toContain('may hold secrets');
    }
  }
  for (const path of ['environment.ts', 'id_rsa.pub', 'keys.ts', 'AGENTS.md', '.git/HEAD']) {
    expect((await prepare('read_file', { path })).caution, path).toBeUndefined();
  }
});

test('writing to what steers an agent or another tool needs consent', async () => {
  const { prepare } = await toolsIn({
    ...config('trusted_roots = ["../ws/docs"]'),
    'ws/docs/rules.md': 'Rules',
    'ws/.agents/agents.md': { link: '../docs/rules.md' },
    'ws/.agents/mcp.json': { link: '../docs/later.json' },
    'ws/.skills': { link: 'not-yet' },
    'ws/.mcp.json': { link: 'servers.json' },
    'ws/hooks': { link: '.git/hooks' },
    'app/profiles/work.toml': { link: '/ws/work.toml' },
    'ws/work.toml': '',
  });
  const cautionOf = async (path: string) => (await prepare('write_file', { path, content: '' })).caution;
  const expected = {
    Git: ['.git/config', '.GIT/hooks/x', 'sub/.git', 'hooks/pre-commit'],
    agents: ['.Agents/tasks/a/task.md', 'agents.md', 'a/CLAUDE.md', '.qmt/skills/a/SKILL.md', 'work.toml'].concat([
      'docs/rules.md',
      'DOCS/Rules.md',
      'docs/later.json',
      'not-yet/a/SKILL.md',
    ]),
    "another tool's configuration": [
      '.github/hooks/a.json',
      '.github/copilot/settings.json',
      '.github/mcp.json',
      'tui.json',
    ],
    'another tool': ['.claude/settings.json', '.Cursor/mcp.json', '.vscode/mcp.json', 'opencode.json', 'servers.json'],
  };
  for (const [reason, paths] of Object.entries(expected)) {
    for (const path of paths) expect(await cautionOf(path), path).toContain(reason);
  }
  for (const path of ['src/agents.ts', '.gitignore', 'docs/other.md', '.github/workflows/ci.yml']) {
    expect(await cautionOf(path), path).toBeUndefined();
  }
});

test("a system file and Dotdeck's home need consent, but the scratch folder does not", async () => {
  const files = { 'app/config.toml': '[agent]\nsystem = [{ file = "../ws/prompt.txt" }]\n', 'ws/prompt.txt': 'Hello' };
  const above = await toolsIn(files, { folder: '.' });
  expect((await above.prepare('write_file', { path: 'ws/prompt.txt', content: '' })).caution).toContain('agents');
  expect((await above.prepare('write_file', { path: 'app/new.txt', content: '' })).caution).toContain("Dotdeck's");

  const scratch = await toolsIn({ 'app/scratch/one': { folder: true } }, { folder: 'app/scratch/one' });
  expect((await scratch.prepare('write_file', { path: 'notes.md', content: '' })).caution).toBeUndefined();
  await expect(scratch.prepare('write_file', { path: '../../config.toml', content: '' })).rejects.toThrow(
    errorWithCode('path_escape'),
  );
});
