// These functions fill a layout for Claude Code with skills, commands, sub-agents, servers and plugins. The names are
// few, so that they clash.
import { command, FAULT_NAMES, type Fault, jsonFile, linkTo, marker, ROOT, server, skill, subAgent } from '../files.ts';
import { type Draft, savedAs } from './claude-code-draft.ts';

const NAMES = ['zz-build', 'zz-check', 'zz-deploy', 'zz-review', 'zz-Ship_It'];
const SKILL_KEYS = [
  ...['disable-model-invocation: true', 'disable-model-invocation: yes', 'disable-model-invocation: false'],
  ...['user-invocable: false', 'enabled: false', 'paths: src/**', 'paths: "*.ts"', 'when_to_use: Often.'],
];
const SERVERS = ['db', 'docs', 'web'];

/** The user's folder and those of the project are each picked by chance. */
const ownFolders = ({ random, user, folders }: Draft, share: number) => [
  ...new Set([...random.subset([user], 0.6), ...random.subset(folders, share).map((folder) => `${folder}/.claude`)]),
];

function optionsFor(draft: Draft, keys: string[]) {
  const { random } = draft;
  const fault: Fault | undefined = random.chance(0.3) ? random.pick(FAULT_NAMES) : undefined;
  return { more: random.chance(0.35) ? [random.pick(keys)] : [], saved: savedAs(draft), ...(fault && { fault }) };
}

/** The skills are enough to overrun the list's budget. */
function addManySkills(draft: Draft): void {
  const { random, cwd } = draft;
  const isSmall = random.chance(0.6);
  if (isSmall && random.chance(0.5)) draft.env.SLASH_COMMAND_TOOL_CHAR_BUDGET = '12000';
  else if (isSmall) draft.set(['skillListingBudgetFraction'], 0.004);
  for (let index = 10; index < (isSmall ? 22 : 40); index += 1) {
    const file = `${cwd}/.claude/skills/zz-many-${index}/SKILL.md`;
    draft.add({ [file]: `---\ndescription: ${marker(file).padEnd(random.int(200, 1800), 'x')}\n---\nSteps.\n` });
  }
}

export function addSkills(draft: Draft): void {
  const { random, root, confine } = draft;
  if (random.chance(0.1)) {
    const shared = random.subset(NAMES).map((name) => skill(`${root}/.agents/skills/${name}/SKILL.md`));
    draft.add(...shared, linkTo(`${root}/.claude/skills`, `${root}/.agents/skills`));
  }
  for (const folder of ownFolders(draft, 0.5)) {
    for (const name of random.subset(NAMES, 0.4)) {
      const at = `${folder}/skills/${name}`;
      const form = random.int(0, 13);
      const shared = `${confine}/.agents/skills/${random.pick(NAMES)}`;
      // Dotdeck does not open a skill that a repository links to outside itself, so every link leads inwards.
      if (form <= 1) draft.add(skill(`${shared}/SKILL.md`, optionsFor(draft, SKILL_KEYS)), linkTo(at, shared));
      else if (form === 2)
        draft.add(skill(random.pick([`${at}/skill.md`, `${at}/inner/SKILL.md`, `${at}.md`]), { name }));
      else if (form === 3) draft.add(skill(`${folder}/skills/.${name}/SKILL.md`));
      else draft.add(skill(`${at}/SKILL.md`, optionsFor(draft, SKILL_KEYS)));
    }
  }
  if (random.chance(0.3)) draft.add(skill(`${root}/.agents/skills/zz-unseen/SKILL.md`));
  for (const folder of ownFolders(draft, 0.35)) {
    const names = [...NAMES, 'zz-git/push', 'zz-git/pull', 'zz-git/deep/log', 'zz-git/SKILL'];
    for (const name of random.subset(names, 0.25))
      draft.add(command(`${folder}/commands/${name}.md`, optionsFor(draft, SKILL_KEYS)));
  }
  for (const name of random.subset([...NAMES, 'zz-git:push'], 0.12))
    draft.set(['skillOverrides', name], random.pick(['off', 'off', 'name-only', 'user-invocable-only', 'on']));
  if (random.chance(0.08)) draft.set(['permissions', 'deny'], [random.pick(['Skill', 'Skill(zz-build)'])]);
  if (random.chance(0.1)) addManySkills(draft);
}

export function addAgents(draft: Draft): void {
  const { random } = draft;
  const keys = [
    'model: inherit',
    'tools: Read, Grep',
    'hooks: none',
    'color: [red',
    'example:\nContext: a\nno key here',
  ];
  for (const folder of ownFolders(draft, 0.4)) {
    for (const file of random.subset(['one', 'two', 'team/three'])) {
      const name = random.pick([...NAMES, ...NAMES, 'zz:colon', '-zz']);
      draft.add(subAgent(`${folder}/agents/${file}.md`, { name, ...optionsFor(draft, keys) }));
    }
  }
  const rules = ['Agent(zz-build)', 'Task(zz-check)', 'Agent(zz-*)', 'Agent(zz-kit:zz-build)', 'Agent'];
  if (random.chance(0.3)) draft.set(['permissions', 'deny'], [random.pick(rules)]);
}

function serversFor({ random }: Draft, file: string, { scope = '', prefix = '' } = {}) {
  const extras = [
    { enabled: false },
    { disabled: true },
    { type: 'stdio' },
    { type: 'local' },
    { env: { PORT: 80 } },
    { timeout: '5' },
  ];
  const defined = (id: string) => ({
    ...server(file, prefix + id, scope),
    ...(random.chance(0.3) && random.pick(extras)),
  });
  return Object.fromEntries(random.subset(SERVERS, 0.45).map((id) => [id, defined(id)]));
}

export function addServers(draft: Draft): void {
  const { random, folders, stateFile, cwd } = draft;
  if (random.chance(0.4)) draft.setState(['mcpServers'], serversFor(draft, stateFile, { scope: 'user' }));
  if (random.chance(0.3)) draft.record('mcpServers', serversFor(draft, stateFile, { scope: 'local' }));
  if (random.chance(0.1) && cwd !== draft.project)
    draft.setState(['projects', `${ROOT}/${cwd}`, 'mcpServers'], serversFor(draft, stateFile, { scope: 'start' }));
  for (const file of random.subset([...folders, `${cwd}/.claude`], 0.3).map((folder) => `${folder}/.mcp.json`)) {
    const key = random.chance(0.9) ? 'mcpServers' : 'servers';
    const fault = random.chance(0.15) ? random.pick(['comment', 'trailing-comma', 'bom'] as const) : 'none';
    draft.add(jsonFile(file, { [key]: serversFor(draft, file) }, fault));
  }
  const id = () => random.pick(SERVERS);
  const settings = `${cwd}/.claude/settings.json`;
  if (random.chance(0.1)) draft.set(['mcpServers', 'lost'], server(settings, 'lost'), settings);
  if (random.chance(0.25)) draft.set(['disabledMcpjsonServers'], [id()]);
  if (random.chance(0.08)) draft.record('disabledMcpjsonServers', [id()]);
  if (random.chance(0.2)) draft.record('disabledMcpServers', [id(), `plugin:zz-kit:${id()}`]);
  if (random.chance(0.1)) draft.set(['deniedMcpServers'], [{ serverName: id() }]);
  if (random.chance(0.08)) draft.set(['allowedMcpServers'], [{ serverName: id() }]);
}

function addPlugin(draft: Draft, root: string, name: string, needsManifest: boolean): void {
  const { random } = draft;
  const manifest = `${root}/.claude-plugin/plugin.json`;
  const extras = [
    ...[{}, {}, {}, { defaultEnabled: false }, { skills: './more' }, { commands: ['./more/zz-extra.md'] }],
    ...[{ agents: './agents/' }, { agents: ['./agents/two.md'] }, { dependencies: ['zz-base'] }],
    { mcpServers: { db: server(manifest, `plugin:${name}:db`) } },
  ];
  if (needsManifest || random.chance(0.8))
    draft.add(jsonFile(manifest, { name, ...random.pick(extras) }, random.chance(0.05) ? 'unclosed' : 'none'));
  const made = [
    ...random
      .subset(['skills/zz-build', 'skills/zz-check', 'more/zz-more'])
      .map((at) => skill(`${root}/${at}/SKILL.md`, optionsFor(draft, SKILL_KEYS))),
    ...random
      .subset(['commands/zz-build', 'commands/zz-git/push', 'more/zz-extra'])
      .map((at) => command(`${root}/${at}.md`, optionsFor(draft, SKILL_KEYS))),
    ...random
      .subset(['two', 'team/three'])
      .map((at) => subAgent(`${root}/agents/${at}.md`, { name: 'zz-build', ...optionsFor(draft, ['model: inherit']) })),
  ];
  draft.mayBeAbsent.push(...made.flatMap(Object.keys));
  draft.add(...made);
  const servers = serversFor(draft, `${root}/.mcp.json`, { prefix: `plugin:${name}:` });
  if (random.chance(0.4))
    draft.add(jsonFile(`${root}/.mcp.json`, random.chance(0.5) ? servers : { mcpServers: servers }));
}

function addMarketplace(draft: Draft): void {
  const { random, user, project, confine } = draft;
  const isLocal = random.chance(0.35);
  const shelf = isLocal ? `${confine}/market` : `${user}/plugins/marketplaces/shop`;
  const source = isLocal
    ? { source: 'directory', path: `${ROOT}/${shelf}` }
    : { source: 'github', repo: 'example/shop' };
  const names = ['zz-kit', 'zz-base'];
  const plugins = random.subset(names, 0.9).map((name) => ({ name, source: `./${name}` }));
  draft.add(jsonFile(`${shelf}/.claude-plugin/marketplace.json`, { name: 'shop', owner: { name: 'Shop' }, plugins }));
  const known = { shop: { source, installLocation: `${ROOT}/${shelf}`, lastUpdated: '2026-01-01T00:00:00.000Z' } };
  if (isLocal && random.chance(0.5)) draft.set(['extraKnownMarketplaces', 'shop'], { source });
  else if (random.chance(0.9)) draft.add(jsonFile(`${user}/plugins/known_marketplaces.json`, known));

  const installed = {};
  for (const name of names) {
    const cached = `${user}/plugins/cache/shop/${name}/1.0.0`;
    addPlugin(draft, isLocal ? `${shelf}/${name}` : cached, name, false);
    const scope = random.pick([
      ...[{ scope: 'user' }, { scope: 'user' }, { scope: 'user' }],
      ...[project, project, 'elsewhere'].map((folder) => ({ scope: 'project', projectPath: `${ROOT}/${folder}` })),
    ]);
    if (!isLocal && random.chance(0.9))
      installed[`${name}@shop`] = [{ ...scope, installPath: `${ROOT}/${cached}`, version: '1.0.0' }];
    if (random.chance(0.8)) draft.set(['enabledPlugins', `${name}@shop`], true, `${user}/settings.json`);
    if (random.chance(0.35)) draft.set(['enabledPlugins', `${name}@shop`], random.chance(0.5));
  }
  draft.add(jsonFile(`${user}/plugins/installed_plugins.json`, { version: 2, plugins: installed }));
}

export function addPlugins(draft: Draft): void {
  const { random, user, cwd, root } = draft;
  if (random.chance(0.55)) addMarketplace(draft);
  if (random.chance(0.3)) {
    const folder = `${random.pick([user, `${cwd}/.claude`, `${root}/.claude`])}/skills/zz-folder`;
    if (random.chance(0.6)) draft.add(skill(`${folder}/SKILL.md`));
    addPlugin(draft, folder, 'zz-own', true);
    if (random.chance(0.3)) draft.set(['enabledPlugins', 'zz-own@skills-dir'], random.chance(0.5));
  }
}
