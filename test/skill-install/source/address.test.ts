import path from 'node:path';
import { expect, test } from 'vitest';
import { shownOrigin } from '../../../electron/skill-install/source/address.ts';
import { addressOf, parseSource, shownSource } from '../../../electron/skill-install/source/index.ts';
import { errorWithCode } from '../../support/errors.ts';

const [cwd, home] = [path.resolve('/projects/shop'), path.resolve('/people/me')];
const parse = (text: string, ref?: string, env = {}) =>
  parseSource(text, { ref, cwd, env: { HOME: home, USERPROFILE: home, ...env } });
const HUB = { type: 'github', url: 'https://github.com/acme/skills.git', source: 'acme/skills' };
const at = (type: string, url: string) => ({ type, url, source: url });
const LAB = at('gitlab', 'https://gitlab.com/acme/team/skills.git');

test.each([
  [' acme/skills ', HUB],
  ['acme/skills.git', HUB],
  ['acme/skills/', HUB],
  ['acme/skills/tools/pdf/', { ...HUB, subpath: 'tools/pdf' }],
  ['acme/skills/tools/pdf/SKILL.md', { ...HUB, subpath: 'tools/pdf' }],
  ['acme/skills/@scope/pdf', { ...HUB, subpath: '@scope/pdf' }],
  ['acme/skills@pdf', { ...HUB, names: ['pdf'] }],
  ['acme/skills#release/2', { ...HUB, ref: 'release/2' }],
  ['github:acme/skills#v1%2B2@pdf', { ...HUB, ref: 'v1+2', names: ['pdf'] }],
  ['github.com/acme/skills', HUB],
  ['https://www.github.com/acme/skills?tab=readme-ov-file#readme', HUB],
  ['https://github.com/acme/skills.git#v1', { ...HUB, ref: 'v1' }],
  ['https://github.com/acme/skills/tree/main/', { ...HUB, ref: 'main' }],
  [
    'https://github.com/acme/skills/tree/main/my%20skills/pdf#usage',
    { ...HUB, ref: 'main', subpath: 'my skills/pdf', isRefOpen: true },
  ],
  [
    'https://github.com/acme/skills/blob/main/pdf/SKILL.md?plain=1#L3',
    { ...HUB, ref: 'main', subpath: 'pdf', isRefOpen: true },
  ],
  ['https://github.com/acme/skills/blob/main/SKILL.md', { ...HUB, ref: 'main' }],
  ['gitlab:acme/team/skills', LAB],
  [
    'https://gitlab.com/acme/team/skills/-/tree/main/pdf?ref_type=heads',
    { ...LAB, ref: 'main', subpath: 'pdf', isRefOpen: true },
  ],
  ['https://git.example:8443/a/b/-/tree/v1', { ...at('gitlab', 'https://git.example:8443/a/b.git'), ref: 'v1' }],
  [
    'https://me@azure.example/org/p/_git/r?path=/pdf&version=GBnext',
    { ...at('git', 'https://azure.example/org/p/_git/r'), ref: 'next', subpath: 'pdf' },
  ],
  ['https://me@git.example/a/b.git', at('git', 'https://me@git.example/a/b.git')],
  ['https://git.example/github.com/a/b', at('git', 'https://git.example/github.com/a/b')],
  ['git@github.com:acme/skills.git#v1', { ...at('git', 'git@github.com:acme/skills.git'), ref: 'v1' }],
  ['work:skills', at('git', 'work:skills')],
  ['git+ssh://git@[::1]:2222/a.git', at('git', 'ssh://git@[::1]:2222/a.git')],
  ['git://git.example/a', at('git', 'git://git.example/a')],
  ['file:///srv/my skills', at('git', 'file:///srv/my skills')],
  ['.', at('local', cwd)],
  ['../c#/a@b', at('local', path.resolve('/projects/c#/a@b'))],
  ['.\\my\\skills', at('local', path.join(cwd, 'my/skills'))],
  ['~/skills', at('local', path.join(home, 'skills'))],
])('%s is read', (text, address) => {
  expect(parse(text)).toEqual(address);
});

test('a ref that is given apart wins, and settles where a linked branch ends', () => {
  expect(parse('acme/skills#v1', 'v2')).toEqual({ ...HUB, ref: 'v2' });
  const link = 'https://github.com/acme/skills/tree/fix/pdf/skills/pdf';
  expect(parse(link, 'fix/pdf')).toEqual({ ...HUB, ref: 'fix/pdf', subpath: 'skills/pdf' });
  expect(parse('https://github.com/acme/skills/tree/main/pdf', 'v2')).toEqual({ ...HUB, ref: 'v2', subpath: 'pdf' });
});

test("GH_HOST names a company's own GitHub", () => {
  const [env, own] = [{ GH_HOST: 'hub.example' }, at('git', 'https://hub.example/acme/skills.git')];
  expect(parse('acme/skills', undefined, env)).toEqual(own);
  expect(parse('https://hub.example/acme/skills/tree/v1', undefined, env)).toEqual({ ...own, ref: 'v1' });
});

test("a Windows path is a path there, and is never taken for a host's name", () => {
  if (path.sep === '\\') expect(parse('C:/skills').url).toBe('C:\\skills');
  else expect(() => parse('C:\\skills')).toThrow(errorWithCode('bad_arguments', 'Windows path'));
});

test.each([
  ['https://github.com/acme/skills/archive/refs/heads/main.zip', 'archive'],
  ['https://raw.githubusercontent.com/acme/skills/main/SKILL.md', 'archive'],
  ['https://gitlab.com/acme/skills/-/raw/main/x', 'archive'],
  ['https://files.example/pdf.tar.gz', 'archive'],
  ['https://github.com/acme', 'names no repository'],
  ['https://git.example/a.git?private_token=hunter2', '"?"'],
  ['https://me:hunter2@git.example/a.git', 'credential helper'],
  ['https://me:hun#ter2@git.example/a.git', 'credential helper'],
  ['https://me:hun/ter2@git.example/a.git', 'credential helper'],
  [`https://ghp_${'a1B2'.repeat(9)}@github.com/acme/skills`, 'credential helper'],
  ['acme/skills/../../x', 'not a folder inside'],
  ['skills', 'not a source'],
  [`a/b/${'@a'.repeat(2100)}/`, '4,096 characters'],
])('%s is refused', (text, words) => {
  expect(() => parse(text)).toThrow(errorWithCode('bad_arguments', words));
  expect(() => parse(text)).not.toThrow(/hun|ter2|a1B2/);
});

test.each([
  'ext::sh -c true',
  'fd::3',
  'helper://git.example/a',
  'https::git.example',
  '--upload-pack=true',
  '--upload-pack=true:x',
  '-o',
  '-oProxyCommand=true:x',
  'ssh://-oProxyCommand=true/a',
  'ssh://%2doProxyCommand=true/a',
  'git@-oProxyCommand=true:a',
  'host:--upload-pack=true',
  'https://git.example/a\nhost=other',
  'ftp://git.example/a',
  '',
])('%j is no source, typed or in a lock', (source) => {
  expect(() => parse(source)).toThrow(errorWithCode('bad_arguments'));
  for (const sourceType of ['git', 'github', 'gitlab']) {
    expect(() => addressOf({ source, sourceType }, cwd)).toThrow(errorWithCode('bad_arguments'));
    expect(() => addressOf({ source: 'x', sourceUrl: source, sourceType }, cwd)).toThrow(
      errorWithCode('bad_arguments'),
    );
  }
});

test.each(['--upload-pack=true', '-o', '+main', 'main:other', 'refs/*', '^main', 'a b', 'a..b', 'main@{1}', 'a\nb'])(
  '%j is no ref, typed or in a lock',
  (ref) => {
    expect(() => parse('acme/skills', ref)).toThrow(errorWithCode('bad_arguments'));
    expect(() => parse(`acme/skills#${encodeURIComponent(ref)}`)).toThrow(errorWithCode('bad_arguments'));
    expect(() => addressOf({ source: '.', sourceType: 'local', ref }, cwd)).toThrow(errorWithCode('bad_arguments'));
  },
);

test("a lock's entry gives the address that was typed", () => {
  expect(addressOf({ source: 'acme/skills', sourceType: 'github', ref: 'v1' }, cwd)).toEqual(parse('acme/skills#v1'));
  expect(addressOf({ source: 'acme/skills', sourceType: 'github', sourceUrl: HUB.url }, cwd)).toEqual(HUB);
  expect(addressOf({ source: 'acme/team/skills', sourceType: 'gitlab', sourceUrl: LAB.url }, cwd)).toEqual(LAB);
  expect(addressOf({ source: '../own', sourceType: 'local' }, cwd)).toEqual(parse('../own'));
  expect(() => addressOf({ source: 'a/b', sourceType: 'well-known' }, cwd)).toThrow(errorWithCode('bad_arguments'));
});

test('a source is shown without its secret', () => {
  for (const login of ['me:hunter2', 'hunter2', 'me:hun@ter2'])
    expect(shownSource(`https://${login}@git.example/a.git`)).toMatch(
      /^https:\/\/(?!.*(?:hun|ter2)).*@git\.example\/a\.git$/,
    );
  expect(shownOrigin({ source: 'https://me:hun ter2@git.example/a', sourceType: 'git' })).toBe(
    'https://***@git.example/a',
  );
  expect(shownSource('git@git.example:a.git')).toBe('git@git.example:a.git');
});
