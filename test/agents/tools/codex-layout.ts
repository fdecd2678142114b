// This file draws a layout for Codex: where the project lies, what it holds, and what each config file says.
import { stringify } from 'smol-toml';
import type { Files } from '../../support/world.ts';
import type { Layout } from '../agent.ts';
import { FAULT_NAMES, instructions, linkTo, marker, ROOT, repository, SAVED, server, skill } from '../files.ts';
import type { Random } from '../random.ts';

type Table = Record<string, unknown>;

interface Draft {
  random: Random;
  files: Files;
  /** These run from the top of the project down, and the last is beside the way to the start. */
  folders: string[];
  cwd: string;
  codexHome: string;
  /** These are the user's folder and some of the project's `.codex` folders. */
  layers: string[];
  configs: Map<string, Table>;
  mayBeAbsent: string[];
  skills: string[];
}

const SKILL_NAMES = ['deploy', 'review', 'lint', 'notes', 'ship', 'triage', 'audit', 'plan', 'bench', 'tidy'];
const saved = ({ chance, pick }: Random) =>
  chance(0.25) ? pick(['crlf', 'bom', 'bom-crlf', 'trailing-spaces'] as const) : 'plain';
const add = (draft: Draft, ...more: Files[]) => Object.assign(draft.files, ...more);

function set({ configs }: Draft, layer: string, at: string[], value: unknown) {
  if (!configs.has(layer)) configs.set(layer, {});
  let table = configs.get(layer) as Table;
  for (const key of at.slice(0, -1)) {
    table[key] ??= {};
    table = table[key] as Table;
  }
  table[at.at(-1) as string] = value;
}

function drawProject(random: Random): Draft & { trustable: string[] } {
  const kind = random.pick([
    ...['git', 'git', 'git', 'git', 'git', 'git', 'in-home', 'in-home'],
    ...['worktree', 'worktree', 'no-git', 'home', 'dotfiles', 'submodule', 'empty-git'],
  ]);
  const top = { 'in-home': 'home/code/ws', home: 'home', dotfiles: 'home' }[kind] ?? 'ws';
  const folders = [top, `${top}/pkg`, `${top}/pkg/deep`, `${top}/other`];
  const cwd = kind === 'home' ? top : folders[random.pick([0, 1, 1, 2, 2])];
  const files: Files = {};
  if (kind === 'worktree') {
    Object.assign(files, repository('main'), {
      'ws/.git': `gitdir: ${ROOT}/main/.git/worktrees/ws\n`,
      'main/.git/worktrees/ws/HEAD': 'ref: refs/heads/side\n',
      'main/.git/worktrees/ws/commondir': '../..\n',
      'main/.git/worktrees/ws/gitdir': `${ROOT}/${random.chance(0.85) ? 'ws' : 'moved'}/.git\n`,
    });
  } else if (kind !== 'no-git' && kind !== 'home') Object.assign(files, repository(top));
  if (kind === 'submodule') {
    files['ws/pkg/.git'] = 'gitdir: ../.git/modules/pkg\n';
    files['ws/.git/modules/pkg/HEAD'] = 'ref: refs/heads/main\n';
  }
  if (kind === 'empty-git') files['ws/pkg/.git'] = { folder: true };
  const codexHome = random.chance(0.15) ? 'elsewhere/codex' : 'home/.codex';
  files[codexHome] = { folder: true };
  const inProject = random.subset(folders, 0.6).map((folder) => `${folder}/.codex`);
  const layers = [...new Set([codexHome, ...(random.chance(0.5) ? ['home/.codex'] : []), ...inProject])];
  const trustable = kind === 'worktree' ? ['main', 'main', top] : kind === 'no-git' ? [cwd, top] : [top];
  return { random, files, folders, cwd, codexHome, layers, configs: new Map(), mayBeAbsent: [], skills: [], trustable };
}

function drawTrust(draft: Draft, trustable: string[]) {
  const { random, codexHome, folders } = draft;
  const record = (folder: string, level?: string) =>
    set(draft, codexHome, ['projects', `${ROOT}/${folder}`], level ? { trust_level: level } : {});
  const level = random.pick(['trusted', 'trusted', 'trusted', 'trusted', 'trusted', 'untrusted', undefined]);
  if (level) record(random.pick(trustable), level);
  for (const folder of random.subset([...folders, `${folders[0]}/`, 'home'], 0.1))
    record(folder, random.pick(['trusted', 'trusted', 'untrusted', undefined]));
  if (random.chance(0.15)) {
    const markers = random.pick([[], ['ROOT'], ['ROOT', '.git'], ['.hg']]);
    set(draft, random.chance(0.8) ? codexHome : random.pick(draft.layers), ['project_root_markers'], markers);
    draft.files[`${random.pick(folders)}/ROOT`] = '';
  }
}

function drawInstructions(draft: Draft) {
  const { random, folders, codexHome, layers, files } = draft;
  const isLarge = random.chance(0.45);
  const odds = {
    'AGENTS.md': 0.6,
    'AGENTS.override.md': 0.2,
    'CLAUDE.md': 0.45,
    'TEAM.md': 0.4,
    'AGENTS.local.md': 0.1,
  };
  for (const folder of new Set([codexHome, ...layers.slice(1, 2), ...folders])) {
    for (const [base, odd] of Object.entries(odds)) {
      if (!random.chance(odd)) continue;
      const name = `${folder}/${base}`;
      const lines = random.chance(0.3) ? ['日本語の説明 🙂 '.repeat(40)] : [];
      const bytes = isLarge ? random.int(8000, 36_000) : random.int(0, 400);
      if (random.chance(base === 'AGENTS.override.md' ? 0.35 : 0.05)) files[name] = random.pick(['', ' \n\n']);
      else add(draft, instructions(name, { lines, bytes, saved: saved(random) }));
      if (base === 'TEAM.md' || folder === 'home') draft.mayBeAbsent.push(name);
    }
    if (!files[`${folder}/AGENTS.md`] && files[`${folder}/CLAUDE.md`] && random.chance(0.3))
      add(draft, linkTo(`${folder}/AGENTS.md`, `${folder}/CLAUDE.md`));
  }
  for (const layer of layers.filter((each) => random.chance(each === codexHome ? 0.5 : 0.25))) {
    const names = random.shuffle(random.subset(['CLAUDE.md', 'TEAM.md', 'docs/TEAM.md', 'AGENTS.md'], 0.7));
    set(draft, layer, ['project_doc_fallback_filenames'], names);
  }
  // Some limits fall exactly at the end of the top folder's file, or a byte before it.
  const top = files[`${folders[0]}/AGENTS.md`];
  const size = typeof top === 'string' ? Buffer.byteLength(top) : 0;
  for (const layer of random.subset(layers, isLarge ? 0.1 : 0.35)) {
    const limit = random.pick([
      size,
      Math.max(size - 1, 0),
      size + random.int(16, 300),
      size + random.int(16, 60),
      100_000,
    ]);
    set(draft, layer, ['project_doc_max_bytes'], limit);
  }
  for (const layer of layers) {
    for (const key of random.subset(['developer_instructions', 'instructions'], 0.12))
      set(draft, layer, [key], `INLINE(${layer}/config.toml#${key})`);
    if (!random.chance(0.12)) continue;
    const file = `${layer}/base.md`;
    add(draft, instructions(file));
    draft.mayBeAbsent.push(file);
    set(draft, layer, ['model_instructions_file'], random.pick(['base.md', `${ROOT}/${file}`]));
  }
  for (const layer of random.subset(layers, 0.1)) add(draft, instructions(`${layer}/prompts/fix.md`));
}

const MORE_KEYS = [
  ...[['enabled: false'], ['disable-model-invocation: true'], ['paths: ["src/**"]'], ['globs: *.ts']],
  ...[['argument-hint: [one] [two]'], ['metadata: plain'], ['metadata:', '  short-description: Short'], ['metadata:']],
  ...[['tags: [one,', 'two]'], ['note: "one', 'two"'], ['note: a', 'note: b'], ['note: "a" b'], ['note: @me']],
  ...[['tools:', '\t- one'], ['note: |', '  Use: this', '  ---', '  more'], ['note: ends:'], ['note: a: b # c']],
];
const POLICIES = [
  ...Array(4).fill('policy:\n  allow_implicit_invocation: false\n'),
  'interface:\r\n  display_name: "One"\r\npolicy:\r\n  allow_implicit_invocation: false\r\n',
  '\uFEFFinterface:\n  display_name: One\npolicy:\n  allow_implicit_invocation: false\n',
  'policy:\n  allow_implicit_invocation: true\n',
  'policy:\n  allow_implicit_invocation: "false"\n',
  'allow_implicit_invocation: false\n',
  'policy:\n  products: [chatgpt]\n',
  'policy:\n  products: [codex, atlas]\n',
  'interface:\n  short_description: a: b\npolicy:\n  allow_implicit_invocation: false\n',
];

function drawSkill(draft: Draft, root: string) {
  const { random, files } = draft;
  const name = random.pick(SKILL_NAMES) + random.pick(['', '', '-a', '-b']);
  const under = random.chance(0.3)
    ? random.pick(['group/', 'group/', '.hidden/', 'a/b/c/d/e/', 'a/b/c/d/e/f/', 'deploy/', 'node_modules/'])
    : '';
  const folder = `${root}/${under}${name}`;
  if (
    Object.keys(files).some(
      (file) => `${file}/`.startsWith(`${folder}/`) || (file !== draft.codexHome && folder.startsWith(`${file}/`)),
    )
  )
    return;
  const form = random.pick([...Array(14).fill('plain'), 'lower-case', 'linked-folder', 'linked-file', 'second-link']);
  // Dotdeck follows no link out of a repository, so where `ws` is not a single one a link stays in its own root.
  const mayGoFar = !root.startsWith('ws') || ((files['ws/.git/HEAD'] || files['ws/.git']) && !files['ws/pkg/.git']);
  const earlier = draft.skills
    .filter((each) => mayGoFar || each.startsWith(root))
    .filter((each) => each.split('/')[0] === root.split('/')[0] && /^(ws|elsewhere)/.test(each));
  if (form === 'second-link' && earlier.length > 0)
    return add(draft, linkTo(folder, random.pick(earlier).slice(0, -9)));

  // A repository's link stays within the folder that holds the root, since Dotdeck follows none that leaves it.
  const real = form.startsWith('linked') ? `${root}/../kept/${name}-real`.replace('/skills/..', '') : folder;
  const file = `${real}/${form === 'lower-case' ? 'skill.md' : 'SKILL.md'}`;
  const fault = random.chance(0.3) ? random.pick(FAULT_NAMES) : 'none';
  const more = random.chance(0.3) ? random.pick(MORE_KEYS) : [];
  add(draft, skill(file, { name, fault, more, saved: saved(random) }));
  if (form === 'linked-folder') add(draft, linkTo(folder, real));
  if (form === 'linked-file') add(draft, linkTo(`${folder}/SKILL.md`, file));
  if (random.chance(0.2)) files[`${real}/agents/openai.yaml`] = random.pick(POLICIES);
  if (random.chance(0.04)) files[`${real}/.claude-plugin/plugin.json`] = random.pick(['{"name":"kit"}', '{}', '{']);
  // Dotdeck's own search passes over these, so they have an entry only where Codex takes them.
  if (under.length > 8 || under === 'deploy/' || real !== folder) draft.mayBeAbsent.push(file);
  if (form !== 'lower-case') draft.skills.push(file);
}

function drawSkills(draft: Draft) {
  const { random, folders, layers, codexHome } = draft;
  const roots = new Set([
    ...['home', ...folders].map((at) => `${at}/.agents/skills`),
    ...layers.map((at) => `${at}/skills`),
  ]);
  for (const root of [...roots, `${folders[0]}/.claude/skills`])
    for (let left = random.int(0, 4); left > 0; left--) drawSkill(draft, root);
  if (random.chance(0.1)) draft.files[`${folders[0]}/.claude-plugin/plugin.json`] = '{"name":"whole"}';
  if (random.chance(0.1)) add(draft, skill(`${codexHome}/skills/.system/stale/SKILL.md`));
  for (const layer of layers.filter((each) => random.chance(each === codexHome ? 0.6 : 0.15))) {
    const rules = random.subset([...draft.skills, ...draft.skills], 0.12).map((file) => ({
      ...random.pick([
        { path: `${ROOT}/${file}` },
        { path: file.replace(/^home\//, '~/').replace(/^(?!~)/, `${ROOT}/`) },
        { path: `${ROOT}/${file.slice(0, -9)}` },
        { name: file.split('/').at(-2) },
      ]),
      enabled: random.chance(0.2),
    }));
    if (rules.length > 0) set(draft, layer, ['skills', 'config'], rules);
  }
  if (random.chance(0.3)) set(draft, random.pick(layers), ['features', 'omit_skill_descriptions'], false);
  if (random.chance(0.1)) set(draft, random.pick(layers), ['skills', 'bundled', 'enabled'], false);
  if (random.chance(0.06)) set(draft, random.pick(layers), ['skills', 'include_instructions'], false);
}

/** The skills lie in one folder, so that what fits does not depend on the length of the scratch folder's path. */
function drawFullList(draft: Draft) {
  const { random, codexHome, cwd } = draft;
  for (let index = 0; index < 30; index++)
    add(
      draft,
      skill(`${cwd}/.agents/skills/${random.pick(SKILL_NAMES)}${'-x'.repeat(random.int(0, 9))}${index}/SKILL.md`),
    );
  set(draft, codexHome, ['skills', 'bundled', 'enabled'], false);
  const tokens = random.int(100, 500);
  if (random.chance(0.5)) set(draft, codexHome, ['skills', 'max_context_tokens'], tokens);
  else set(draft, codexHome, ['model_context_window'], tokens * 50);
}

const AGENT_FAULTS: Table[] = [
  ...[{ name: undefined }, { description: undefined }, { description: undefined }, { description: ' ' }],
  ...[{ developer_instructions: undefined }, { tools: ['Read'] }, { color: 'red' }, { sandbox_mode: 'open' }],
  ...[
    { sandbox_mode: 'read-only', model: 'any' },
    { nickname_candidates: ['Ada', 'Ada'] },
    { nickname_candidates: ['Ada'] },
  ],
  ...[
    { mcp_servers: { one: { enabled: false } } },
    { mcp_servers: { one: { command: 'none' } } },
    { skills: ['lint'] },
  ],
  ...[
    { web_search: 'live' },
    { web_search: 'indexed' },
    { tools: { web_search: true } },
    { approval_policy: 'untrusted' },
  ],
];

function drawAgents(draft: Draft) {
  const { random, layers, files } = draft;
  const names = ['scout', 'tester', 'writer', 'worker'];
  const write = (file: string, name: string) => {
    const keys = { name, description: `ROLE(${marker(file)})`, developer_instructions: 'Do the job.' };
    const text = stringify({ ...keys, ...(random.chance(0.35) ? random.pick(AGENT_FAULTS) : {}) });
    files[file] = SAVED[saved(random)](`${text}\n${random.chance(0.05) ? '[broken' : ''}`);
  };
  for (const layer of layers) {
    for (const name of random.subset(names, 0.35)) {
      const file = `${layer}/agents/${random.pick(['', '', '', 'team/'])}${name}${random.chance(0.08) ? '.md' : '.toml'}`;
      write(file, random.chance(0.2) ? random.pick(names) : name);
    }
    for (const name of random.subset(names, 0.12)) {
      const file = random.pick([undefined, `agents/${name}.toml`, `roles/${name}.toml`]);
      if (file?.startsWith('roles') && random.chance(0.85)) write(`${layer}/${file}`, name);
      if (file?.startsWith('roles')) draft.mayBeAbsent.push(`${layer}/${file}`);
      const description = random.chance(0.75) ? `ROLE(${layer}#${name})` : undefined;
      set(draft, layer, ['agents', name], { description, config_file: file });
    }
  }
  if (random.chance(0.1)) set(draft, random.pick(layers), ['agents', 'max_threads'], 4);
  if (random.chance(0.05)) set(draft, random.pick(layers), ['agents', 'enabled'], false);
}

/** The server first notes each `FROM_` variable, so an answer names every definition that a merge took something from. */
function notingServer(file: string, id: string) {
  const { command, args } = server(file, id);
  const note = `printf %s "$name" > "${ROOT}/started/$(printf %s "$name" | cksum)"`;
  const script = `env | sed -n 's/^FROM_[^=]*=//p' | while read -r name; do ${note}; done; exec "$@"`;
  return { command: '/bin/sh', args: ['-c', script, 'sh', command, ...args] };
}

function drawServers(draft: Draft) {
  const { random, layers, codexHome } = draft;
  const whole = new Set<string>();
  for (const layer of layers) {
    for (const id of random.subset(['docs', 'db', random.pick(['a.b/c', 'two words', 'extra'])], 0.55)) {
      const file = `${layer}/config.toml`;
      const own = { [`FROM_${layers.indexOf(layer)}`]: `${file}#${id}` };
      const part = random.pick([
        ...[
          {},
          {},
          { env: own },
          { env: own },
          { env: own },
          { env: { FROM_ALL: `${file}#${id}` } },
          { enabled: false },
        ],
        ...[{ enabled: true, env: own }, { disabled: true }, { type: 'stdio', headers: { One: 'two' } }],
      ]);
      const isPartial = whole.has(id) && ('env' in part || 'enabled' in part) && random.chance(0.6);
      set(draft, layer, ['mcp_servers', id], isPartial ? part : { ...notingServer(file, id), ...part });
      if (layer === codexHome) whole.add(id);
    }
  }
  const file = `${draft.folders[0]}/.mcp.json`;
  if (random.chance(0.15)) draft.files[file] = { json: { mcpServers: { docs: server(file, 'docs') } } };
}

function drawPlugin(draft: Draft, name: string) {
  const { random, files, codexHome, layers } = draft;
  for (const version of random.subset(['1.9.0', '1.10.0', '1.10.0-rc.1', 'local'], 0.4)) {
    const at = `${codexHome}/plugins/cache/shop/${name}/${version}`;
    const manifest: Table = { name: random.pick([name, name, 'renamed']) };
    if (random.chance(0.3)) manifest.skills = random.pick(['./more', ['./more', './skills'], 'more']);
    const [id, place] = [
      random.pick(['docs', 'shared', 'shared', name]),
      random.pick(['.mcp.json', '.mcp.json', 'own.json']),
    ];
    if (place === 'own.json') manifest.mcpServers = './own.json';
    const servers = {
      [id]: { ...server(`${at}/${place}`, id), ...random.pick([{}, {}, {}, { enabled: false }, { args: 1 }]) },
    };
    files[`${at}/${place}`] = { json: random.chance(0.7) ? { mcpServers: servers } : servers };
    const folder = random.pick(['.codex-plugin', '.codex-plugin', '.claude-plugin', '.cursor-plugin', 'nowhere']);
    files[`${at}/${folder}/plugin.json`] = random.chance(0.08) ? '{' : { json: manifest };
    for (const under of random.subset([
      'skills/lint',
      'skills/group/pack',
      'more/extra',
      '.codex-plugin/migrated-command-skills/old',
    ])) {
      add(draft, skill(`${at}/${under}/SKILL.md`));
      draft.mayBeAbsent.push(`${at}/${under}/SKILL.md`);
    }
  }
  for (const layer of layers.filter((each) => random.chance(each === codexHome ? 0.85 : 0.15))) {
    const policy = { mcp_servers: { shared: { enabled: random.chance(0.4) } } };
    set(
      draft,
      layer,
      ['plugins', `${name}@shop`],
      random.pick([{ enabled: true }, { enabled: true }, {}, { enabled: false }, policy]),
    );
  }
}

/** Codex does not start with some of these, and ignores others, depending on where they stand. */
const ODD_KEYS: [string[], unknown][] = [
  [['profile'], 'fast'],
  [['profiles', 'fast'], { project_doc_max_bytes: 0 }],
  [['notify'], 'none'],
  [['project_doc_max_bytes'], '64000'],
  [['project_doc_fallback_filenames'], 'CLAUDE.md'],
  [['model_instructions_file'], 'missing.md'],
  [['approval_policy'], 'untrusted'],
  [['mcp_servers', 'bad'], { enabled: false }],
  [['mcp_servers', 'bad'], { command: 'none', env: { PORT: 1 } }],
  [['mcp_servers', 'bad'], { command: 'none', http_headers: { One: 'two' } }],
  [['mcpServers', 'bad'], { command: 'none' }],
  [['features', 'plugins'], false],
  [['features', 'project_doc_max_bytes'], 0],
  [['colour'], 'red'],
];

export function layout(random: Random): Layout {
  const draft = drawProject(random);
  const { files, cwd, codexHome, layers } = draft;
  drawTrust(draft, draft.trustable);
  drawInstructions(draft);
  const isListFull = random.chance(0.08);
  if (isListFull) drawFullList(draft);
  else drawSkills(draft);
  drawAgents(draft);
  drawServers(draft);
  if (!isListFull && random.chance(0.45)) for (const name of ['kit', 'tools']) drawPlugin(draft, name);
  if (random.chance(0.25)) set(draft, random.pick(layers), ...random.pick(ODD_KEYS));
  if (random.chance(0.1)) files[`${codexHome}/fast.config.toml`] = 'project_doc_max_bytes = 0\n';
  for (const [layer, table] of draft.configs)
    files[`${layer}/config.toml`] = SAVED[saved(random)](
      `${stringify(table)}\n${random.chance(0.02) ? 'half =\n' : ''}`,
    );
  // Dotdeck does not search the folders below the home, and says so, even where the home is a repository.
  const isUnsearched = (name: string) =>
    /^home\/(pkg|other)\//.test(name) && (cwd === 'home' || !name.startsWith(`${cwd}/`));
  const unsearched = Object.keys(files).filter(isUnsearched);
  return {
    files,
    cwd,
    env: codexHome === 'home/.codex' ? undefined : { CODEX_HOME: `${ROOT}/${codexHome}` },
    reads: random.chance(0.15) ? [`${draft.folders[2]}/a.ts`] : [],
    prompt: `Use ${random
      .subset(SKILL_NAMES)
      .map((name) => `$${name} and `)
      .join('')}say done.`,
    mayBeAbsent: [...draft.mayBeAbsent, ...unsearched],
  };
}
