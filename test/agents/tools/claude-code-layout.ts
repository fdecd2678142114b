// This file makes a random layout for Claude Code: where it starts, its settings, and files of every kind.
import path from 'node:path';
import type { Files } from '../../support/world.ts';
import type { Layout } from '../agent.ts';
import { type JSON_FAULTS, jsonFile, ROOT, repository } from '../files.ts';
import type { Random } from '../random.ts';
import type { Draft } from './claude-code-draft.ts';
import { addInstructions } from './claude-code-instructions.ts';
import { addAgents, addPlugins, addServers, addSkills } from './claude-code-lists.ts';

function worktree(main: string, root: string): Files {
  const own = `${main}/.git/worktrees/tree`;
  return {
    ...repository(main),
    [`${own}/HEAD`]: 'ref: refs/heads/tree\n',
    [`${own}/commondir`]: '../..\n',
    [`${own}/gitdir`]: `${ROOT}/${root}/.git\n`,
    [`${root}/.git`]: `gitdir: ${ROOT}/${own}\n`,
  };
}

interface Shape {
  root: string;
  above: string[];
  git?: Files;
  project?: string;
}

const PLAIN: Shape = { root: 'up/ws', above: ['up'], git: repository('up/ws'), project: 'up/ws' };
const IN_HOME: Shape = {
  root: 'home/code/ws',
  above: ['home', 'home/code'],
  git: repository('home/code/ws'),
  project: 'home/code/ws',
};
const TREE = 'up/main/.claude/worktrees/tree';
const SHAPES: Shape[] = [
  ...[PLAIN, PLAIN, PLAIN, PLAIN, IN_HOME, IN_HOME, IN_HOME],
  { ...PLAIN, git: { ...repository('up'), ...repository('up/ws') } },
  { root: 'up/ws', above: ['up'] },
  { root: 'home/code/ws', above: ['home', 'home/code'] },
  { root: 'home/code/ws', above: ['home', 'home/code'], git: repository('home'), project: 'home' },
  { root: 'home', above: [] },
  { root: 'up/tree', above: ['up', 'up/main'], git: worktree('up/main', 'up/tree'), project: 'up/main' },
  { root: TREE, above: ['up', 'up/main'], git: worktree('up/main', TREE), project: 'up/main' },
];

const SWITCHES = [
  'CLAUDE_CODE_DISABLE_CLAUDE_MDS',
  'CLAUDE_CODE_DISABLE_AUTO_MEMORY',
  'CLAUDE_CODE_DISABLE_ATTACHMENTS',
  'CLAUDE_CODE_SAFE_MODE',
  'CLAUDE_CODE_SIMPLE',
];
const WRONG_VALUES: [string[], unknown][] = [
  [['model'], 3],
  [['permissions', 'allow'], 'Read'],
  [['permissions', 'defaultMode'], 'always'],
  [['hooks', 'PreToolUse'], [{ command: 'true' }]],
  [['hooks', 'Stop'], [{ command: 'true' }]],
  [['unknownKey'], true],
];
const FILE_FAULTS: (keyof typeof JSON_FAULTS)[] = ['comment', 'trailing-comma', 'unclosed', 'empty', 'bom', 'bom'];

/** A list is added to, where any other value is replaced. */
function setIn(data: object, [key, ...rest]: string[], value: unknown): void {
  if (rest.length > 0) {
    if (typeof data[key] !== 'object') data[key] = {};
    setIn(data[key], rest, value);
  } else data[key] = Array.isArray(data[key]) && Array.isArray(value) ? [...data[key], ...value] : value;
}

export function layout(random: Random): Layout {
  const { root, above, git = {}, project: recorded } = random.pick(SHAPES);
  const isHome = root === 'home';
  const cwd = isHome ? root : random.pick([root, root, `${root}/pkg`]);
  const project = recorded ?? cwd;
  const confine = recorded && recorded !== 'home' ? root : cwd;
  const isMoved = random.chance(0.12);
  const [user, stateFile] = isMoved ? ['config', 'config/.claude.json'] : ['home/.claude', 'home/.claude.json'];
  // Dotdeck does not search below the home, and says so.
  const inside = isHome ? [root] : [root, `${root}/pkg`, `${root}/pkg/src`, `${root}/pkg/src/deep`, `${root}/docs`];
  const files: Files = { ...git };
  const [settings, state] = [new Map<string, object>(), {}];
  const settingsFiles = [
    ...[`${user}/settings.json`, `${user}/settings.json`, `${cwd}/.claude/settings.json`],
    ...[`${cwd}/.claude/settings.json`, `${cwd}/.claude/settings.local.json`],
    ...[`${project}/.claude/settings.json`, `${project}/.claude/settings.local.json`],
  ];
  const draft: Draft = {
    ...{ random, root, cwd, confine, project, user, stateFile, mayBeAbsent: [] },
    folders: [...above, ...inside],
    env: isMoved ? { CLAUDE_CONFIG_DIR: `${ROOT}/config` } : {},
    has: (name) => name in files,
    add(...more) {
      // The first file at a place keeps it, and nothing is put through a link or over a folder.
      for (const [name, content] of more.flatMap(Object.entries)) {
        const clashes = (other: string) => `${name}/`.startsWith(`${other}/`) || other.startsWith(`${name}/`);
        if (!Object.keys(files).some(clashes)) files[name] = content;
      }
    },
    set(at, value, file = random.pick(settingsFiles)) {
      if (!settings.has(file)) settings.set(file, {});
      setIn(settings.get(file) ?? {}, at, value);
    },
    setState: (at, value) => setIn(state, at, value),
    record: (key, value) => setIn(state, ['projects', path.posix.join(ROOT, project), key], value),
  };

  if (random.chance(0.5)) draft.record('hasTrustDialogAccepted', true);
  for (const fill of [addInstructions, addSkills, addAgents, addServers, addPlugins]) fill(draft);
  if (random.chance(0.15)) {
    const name = random.pick(SWITCHES);
    if (random.chance(0.5)) draft.set(['env', name], '1');
    else draft.env[name] = random.pick(['1', 'true', '0']);
  }
  if (random.chance(0.25)) draft.set(...random.pick(WRONG_VALUES));
  for (const [file, data] of settings)
    draft.add(jsonFile(file, data, random.chance(0.1) ? random.pick(FILE_FAULTS) : 'none'));
  draft.add(jsonFile(stateFile, state, random.chance(0.02) ? 'unclosed' : 'none'));

  const readable = [`${root}/pkg/src/deep/a.ts`, `${root}/pkg/src/b.py`, `${root}/docs/c.txt`, `${cwd}/d.ts`];
  const reads = random.subset(readable, 0.6).filter((name) => name.startsWith(`${cwd}/`));
  // Dotdeck searches the repository and the tools' folders in the home. In the rest of the home it lists what is read.
  const searched = [confine, 'home/.claude'];
  const unsearched = Object.keys(files).filter(
    (name) =>
      name.startsWith('home/') && !searched.some((folder) => folder !== 'home' && name.startsWith(`${folder}/`)),
  );
  return { files, cwd, env: draft.env, reads, mayBeAbsent: [...draft.mayBeAbsent, ...unsearched] };
}
