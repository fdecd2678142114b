import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { expect, test } from 'vitest';
import { asMarkdown, asText } from '../../electron/cli/diff-format.ts';
import { compareWith } from '../../electron/diff/compare.ts';
import { git, startHooks } from '../support/git.ts';
import { markdown, skill } from '../support/world.ts';
import { changedWorld, commit, edit, reportOf } from './repository.ts';

const rendered = (text: string) => renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, text));
const entryLines = (text: string) => text.split('\nEntries\n')[1]?.trim().split('\n');

test('with no change, the text says what was compared and the Markdown is empty', async () => {
  const world = changedWorld({ 'CLAUDE.md': 'Ours\n' }, { 'main.ts': 'run();\n' });
  const [text, comment] = await Promise.all([
    world.run(['diff', 'HEAD']),
    world.run(['diff', 'HEAD', '--format', 'markdown']),
  ]);
  expect(text.stdout).toMatch(
    /^Nothing .* since HEAD \(\w{10}\)\. Compared 1 entry of the working tree, for Claude Code\.\n$/,
  );
  expect(comment).toEqual({ stdout: '', stderr: '', code: 0 });
  expect(world.exists('app')).toBe(false);
});

test('a changed file that belongs to no entry still gives a comment', async () => {
  const world = changedWorld(
    { '.cursorignore': '.env\n', '.claude/skills': { link: '../vendor/skills' } },
    { '.cursorignore': null },
  );
  for (const name of ['vendor', 'library'])
    git(world, 'ws', 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},${name}`);
  expect(asMarkdown(await compareWith(world.ws, 'HEAD'))).toContain('part of no entry: `.cursorignore` and `vendor`\n');
});

test('a change exits 0 with paths from the root, and a wrong call exits 2', async () => {
  const world = changedWorld({}, { 'api/.cursor/rules/a.mdc': 'Rule\n' });
  const { stdout, code } = await world.run(['diff', 'HEAD', '--json'], { cwd: 'ws/api' });
  expect([code, JSON.parse(stdout).changes]).toMatchObject([
    0,
    [{ kind: 'rule', id: 'a', path: 'api/.cursor/rules/a.mdc', change: 'added' }],
  ]);
  const wrong = [['nowhere'], ['HEAD', '--json', '--format', 'markdown'], ['HEAD', '--profile', 'a']];
  for (const answer of await Promise.all(wrong.map((args) => world.run(['diff', ...args]))))
    expect(answer).toMatchObject({ code: 2, stdout: '' });
});

test('hooks that newly run are told once, and a removed one keeps its command', async () => {
  const settings = '.claude/settings.json';
  const stop = { json: { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'make tidy' }] }] } } };
  const world = changedWorld({ [settings]: stop }, { [settings]: startHooks('make one', 'make two') });
  const text = asText(await compareWith(world.ws, 'HEAD'));
  expect(text.match(/make \w+/g)).toEqual(['make one', 'make two', 'make tidy']);
  expect(entryLines(text)).toEqual([
    `- Added 2 hooks in ${settings}, as listed above: SessionStart`,
    expect.stringMatching(/^- Removed hook Stop .* make tidy$/),
  ]);
});

test('the copies of an export read as one line, but for one that was edited by hand', async () => {
  const rule = (body: string) => ({ '.agents/rules/api.md': markdown('globs: src/**', body) });
  const world = changedWorld(rule('One'));
  const exported = () => world.run(['export', '--to', 'claude-code', '--to', 'cursor', '--write']);
  await exported();
  commit(world);
  edit(world, rule('One\nTwo'));
  await exported();
  const lines = async () => entryLines(asText(await compareWith(world.ws, 'HEAD')));
  expect(await lines()).toEqual([
    expect.stringMatching(
      /rule api in .agents\/rules\/api.md .*\+1 line; exported to: .claude\/rules\/api.md and .cursor\/rules\/api.mdc$/,
    ),
  ]);
  const copy = world.read('ws/.claude/rules/api.md');
  edit(world, { '.claude/rules/api.md': `${copy}Three\n` });
  expect((await lines())?.[1]).toMatch(/rule api in .claude\/rules\/api.md .*\+2 lines$/);
  edit(world, { '.claude/rules/api.md': copy.replace('Two', 'Other') });
  expect((await lines())?.[1]).toMatch(/\+1 line; its text is not that of: .agents\/rules\/api.md$/);
});

test('a skill that moves behind a link reads as one line', async () => {
  const text = markdown('name: a\ndescription: Lints.');
  const report = await reportOf(
    { '.claude/skills/a/SKILL.md': text },
    { '.agents/skills/a/SKILL.md': text, '.claude/skills': { link: '../.agents/skills' } },
  );
  expect(report.changes.map(({ change }) => change)).toEqual(['added', 'removed']);
  expect(entryLines(asText(report))).toEqual([
    expect.stringContaining('Moved skill a in .agents/skills/a/SKILL.md, from .claude/skills/a/SKILL.md'),
  ]);
});

test("the repository's text stays inert in both formats", async () => {
  const marked = [
    'MARK `` ` [MARK](https://example.com/MARK) ![MARK](a.png) <img src=MARK> @MARK #12 | MARK',
    '`MARK\n```\n\n# MARK\n</details>\n::error::MARK\r::warning::MARK ##[error]MARK \u001b[2J\u202e\u200b\u2028\u{e0041} MARK\\',
  ];
  const report = await reportOf(
    {},
    {
      '.claude/settings.json': {
        json: { ...startHooks(...marked).json, ...Object.fromEntries(marked.map((key) => [key, 1])) },
      },
      '.mcp.json': {
        json: { mcpServers: Object.fromEntries(marked.map((name) => [name, { command: 'npx', args: [name] }])) },
      },
      '.claude/commands/`\n::MARK <b>@MARK.md': 'Go\n',
      '.agents/dotdeck.toml': `[accepted.literal_secret]\n"@MARK" = ${JSON.stringify(marked.join(' '))}\n`,
    },
  );
  expect([report.accepted.length, report.changes.length]).toEqual([1, 6]);
  const [text, comment] = [asText(report), asMarkdown(report)];
  const html = rendered(comment);
  expect(html).toContain('@MARK');
  expect(html.replace(/<code>[^<]*<\/code>/g, '')).not.toMatch(/MARK|`|#12/);
  expect(new Set(html.match(/(?<=<)\w+/g))).toEqual(new Set(['h3', 'h4', 'p', 'ul', 'li', 'code']));
  for (const output of [text, comment]) expect(output).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n]|[\p{Cf}\p{Zl}]/mu);
  expect(text).toContain('\\u001b');
});

test('a very large change fits a comment, and keeps what runs', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `${'long-name-'.repeat(5)}${index}`);
  const skills = Object.fromEntries(names.map((name) => [`.claude/skills/${name}/SKILL.md`, skill('Lints.')]));
  const commands = names.slice(0, 40).map((name) => `echo ${name};`);
  const comment = asMarkdown(await reportOf({}, { ...skills, '.claude/settings.json': startHooks(...commands) }));
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(60_000);
  for (const command of commands) expect(comment).toContain(`- New: \`${command}\``);
  const cut = Number(/\*\*(\d+) more did not fit/.exec(comment)?.[1]);
  expect(cut + (comment.match(/^- Added /gm)?.length ?? 0)).toBe(301);
  expect(comment).toContain('- Added 40 hooks in');
  expect(comment.match(/<details>/g)).toHaveLength(2);
  expect(comment).toContain('Tokens in every request');
});
