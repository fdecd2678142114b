import { expect, test } from 'vitest';
import { grantCovers, parseGrant } from '../../electron/trust/grants.ts';
import { errorWithCode } from '../support/errors.ts';

const covers = (command) => grantCovers('shell(git diff *)', { tool: 'shell', command });

test.each(['git diff', 'git diff --stat HEAD~1', 'git diff -- "a b.ts"', "git diff -G 'a|b;c'"])(
  'a narrow grant covers %j',
  (command) => {
    expect(covers(command)).toBe(true);
  },
);

test.each([
  'git difftool',
  'git status',
  'git diff; id',
  'git diff && id',
  'git diff & id',
  'git diff | sh',
  'git diff > a',
  'git diff <(id)',
  'git diff $(id)',
  'git diff "$(id)"',
  'git diff `id`',
  'git diff\nid',
  "git diff \\'; id; \\'",
  `git diff "'"; id; "'"`,
  'A=1 git diff',
])('a narrow grant does not cover %j', (command) => {
  expect(covers(command)).toBe(false);
});

test("a server's grant covers no other server", () => {
  const use = (server, name) => ({ server, tool: `${server}.${name}` });
  expect(
    [use('docs', 'find'), use('docs.evil', 'find'), use('doc', 's.find')].map((each) => grantCovers('Docs.*', each)),
  ).toEqual([true, false, false]);
  expect(grantCovers('docs.find', use('docs', 'findAll'))).toBe(false);
});

test.each(['shel', 'shell(git diff | *)', 'shell(git*)', 'write_file(a)', '*'])('%j is refused as a grant', (grant) => {
  expect(() => parseGrant(grant)).toThrow(errorWithCode('config', `"${grant}"`));
});

const under = (grant, command) => grantCovers(`shell(${grant})`, { tool: 'shell', command });

test.each([
  ['git diff *', 'git diff --output=notes.txt'],
  ['git diff *', 'git diff --output notes.txt'],
  ['git log *', `git log "--out"'put'=notes.txt`],
  ['git diff *', 'git diff --ext-diff'],
  ['git grep *', 'git grep -nOsh x'],
  ['git *', 'git -c core.pager=sh log'],
  ['git *', 'git config core.pager sh'],
  ['git branch *', 'git branch -D main'],
  ['git fetch *', 'git fetch --upload-p=sh .'],
  ['find *', 'find . -delete'],
  ['find . *', 'find . -fprint notes.txt'],
  ['sort *', 'sort -ro notes.txt a'],
  ['sort *', 'sort --o=notes.txt a'],
  ['uniq *', 'uniq a notes.txt'],
  ['rg *', 'rg --pre sh x'],
  ['sed *', 'sed -ni p notes.txt'],
  ['sed -n *', "sed -n 's/a/b/w notes.txt' a"],
  ['sed -n *', "sed -n '1e id' a"],
  ['awk *', `awk '{print > "notes.txt"}' a`],
  ['awk *', `awk -F : '{print > "notes.txt"}' a`],
  ['git config *', 'git config user.name -x'],
  ['node *', "node -e '1'"],
  ['env *', 'env sh x'],
  ['timeout 5 sort *', 'timeout 5 sort -o notes.txt a'],
  ['npm test *', 'npm test -- --outputFile=notes.txt'],
  ['some-linter *', 'some-linter --fix .'],
  ['some-linter *', 'some-linter -o notes.txt'],
])('shell(%s) does not cover %j', (grant, command) => {
  expect(under(grant, command)).toBe(false);
});

test.each([
  ['git log *', 'git log --oneline -n 5 --output-indicator-new=x -- src'],
  ['git *', 'git diff -C --cached'],
  ['git branch *', "git branch -a --list 'fix-*'"],
  ['grep *', 'grep -rno -e output src'],
  ['find *', "find . -name '*.ts' -o -name '*.js'"],
  ['sed -n *', "sed -n '10,20p;/^end/q' a"],
  ['sed *', "sed 's/[a-z]*write/x/g' a"],
  ['sed -i *', "sed -i 's/a/b/' a"],
  ['awk *', "awk '{print $1}' a"],
  ['npm test *', 'npm test -- test/a.test.ts -t name'],
  ['git diff --output=a', 'git diff --output=a'],
])('shell(%s) covers %j', (grant, command) => {
  expect(under(grant, command)).toBe(true);
});

test("Claude Code's spelling of a server's tools can be granted", () => {
  expect(['mcp__Docs__lookup', 'mcp__docs__*', 'mcp__docs'].map(parseGrant)).toEqual([
    'docs.lookup',
    'docs.*',
    'docs.*',
  ]);
});
