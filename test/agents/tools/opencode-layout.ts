// This file makes the random layouts on which Dotdeck is compared with OpenCode.
import path from 'node:path';
import type { Files } from '../../support/world.ts';
import type { Layout } from '../agent.ts';
import {
  command,
  FAULT_NAMES,
  instructions,
  jsonFile,
  linkTo,
  marker,
  ROOT,
  repository,
  SAVED,
  server,
  skill,
  subAgent,
} from '../files.ts';
import type { Random } from '../random.ts';

/** A settings file holds several agents and commands, so each has a marker of its own. */
const inlineMarker = (file: string, kind: string, id: string) => `INLINE(${file}#${kind}:${id})`;

/** One pattern matches several files in a folder of such a name, in the order in which the disk lists them. */
export const MANY = /^.*\/many-\d+\//;

const SHAPES = [
  { top: 'ws/repo', git: 'ws/repo' },
  { top: 'ws/repo', git: 'ws/repo' },
  { top: 'ws/repo', git: 'ws/repo' },
  { top: 'ws/repo' },
  { top: 'home/code/repo', git: 'home/code/repo' },
  { top: 'home/code/repo' },
  { top: 'home/code/repo', git: 'home' },
  { top: 'home' },
];
const SKILLS = ['alpha', 'beta', 'gamma'];
const AGENTS = ['helper', 'tester', 'writer'];
const COMMANDS = ['ship', 'git/push'];
const SERVERS = ['one', 'two', 'three'];
const WAYS = ['plain', 'plain', ...Object.keys(SAVED)] as (keyof typeof SAVED)[];

class Draft {
  readonly random: Random;
  readonly files: Files = {};
  readonly env: Record<string, string> = {};
  /** The settings are written last, since several parts add to one file. */
  readonly configs = new Map<string, Record<string, unknown>>();
  readonly optional: string[] = [];
  /** These folders may hold a project's files, whether or not OpenCode looks there. */
  readonly levels: string[];
  /** These folders are OpenCode's own. */
  readonly own: string[];
  readonly top: string;
  readonly cwd: string;
  readonly isRepository: boolean;
  #count = 0;

  constructor(random: Random) {
    this.random = random;
    const { top, git } = random.pick(SHAPES);
    const at = (...names: string[]) => names.map((name) => path.posix.join(top, name));
    this.top = top;
    this.cwd = top === 'home' ? top : random.pick(at('.', '.', 'pkg', 'pkg', 'pkg/deep'));
    this.isRepository = git === top;
    // Dotdeck searches only the start folder where there is no repository, and nothing below the home.
    const all = top === 'home' ? [top] : at('..', '.', 'pkg', 'pkg/deep', 'pkg-tests', 'other');
    const isNear = (each: string) => `${this.cwd}/`.startsWith(`${each}/`) || each.startsWith(`${this.cwd}/`);
    this.levels = all.filter((each) => this.isRepository || isNear(each));
    if (git) this.add(repository(git));

    const variables = {
      XDG_CONFIG_HOME: [0.15, `${ROOT}/home/xdg`],
      OPENCODE_CONFIG_DIR: [0.15, `${ROOT}/home/named`],
      OPENCODE_CONFIG: [0.15, `${ROOT}/home/extra/custom.json`],
      OPENCODE_TEST_MANAGED_CONFIG_DIR: [0.08, `${ROOT}/managed`],
      OPENCODE_DISABLE_PROJECT_CONFIG: [0.1, random.pick(['1', 'TRUE', 'yes'])],
      OPENCODE_DISABLE_CLAUDE_CODE: [0.07, random.pick(['1', 'yes', 'false'])],
      OPENCODE_DISABLE_CLAUDE_CODE_PROMPT: [0.07, 'true'],
      OPENCODE_DISABLE_CLAUDE_CODE_SKILLS: [0.07, 'on'],
      OPENCODE_DISABLE_EXTERNAL_SKILLS: [0.07, '1'],
      OPENCODE_PURE: [0.08, '1'],
      OPENCODE_PERMISSION: [0.08, '{"skill":{"beta":"deny"},"task":{"test*":"deny"}}'],
    } as const;
    for (const [name, [odds, value]] of Object.entries(variables)) if (random.chance(odds)) this.env[name] = value;

    const { XDG_CONFIG_HOME, OPENCODE_CONFIG_DIR, OPENCODE_CONFIG, OPENCODE_TEST_MANAGED_CONFIG_DIR } = this.env;
    const users = ['home/.config/opencode', ...(XDG_CONFIG_HOME ? ['home/xdg/opencode'] : [])];
    const dotted = ['home', ...this.levels].map((each) => `${each}/.opencode`);
    this.own = [...new Set([...users, ...dotted, ...(OPENCODE_CONFIG_DIR ? ['home/named'] : [])])];
    const folders = [...this.own, ...this.levels, ...(OPENCODE_TEST_MANAGED_CONFIG_DIR ? ['managed'] : [])];
    const candidates = [
      ...folders.flatMap((each) => [`${each}/opencode.json`, `${each}/opencode.jsonc`]),
      ...[...users, this.cwd].map((each) => `${each}/config.json`),
    ];
    const named = OPENCODE_CONFIG ? ['home/extra/custom.json'] : [];
    for (const file of [...random.subset(candidates, 0.25), `${this.cwd}/opencode.json`, ...named])
      this.configs.set(file, {});
  }

  add(...more: Files[]): void {
    Object.assign(this.files, ...more);
  }

  unique(word: string): string {
    return `${word}-${this.#count++}`;
  }

  set(file: string, at: string[], value: unknown): void {
    let map = this.configs.get(file) ?? {};
    this.configs.set(file, map);
    for (const key of at.slice(0, -1)) {
      map[key] ??= {};
      map = map[key] as Record<string, unknown>;
    }
    map[at[at.length - 1]] = value;
  }

  /** The result lists some of the settings files. */
  some(odds: number): string[] {
    return this.random.subset([...this.configs.keys()], odds);
  }

  /** A repository's file may name only the repository's own, or Dotdeck would not open them. */
  isUsers(file: string): boolean {
    return this.top === 'home' || !file.startsWith(`${this.top}/`);
  }
}

function addInstructions(draft: Draft): void {
  const { random, levels, cwd } = draft;
  const odds = { 'AGENTS.md': random.pick([0, 0.3, 0.6]), 'CLAUDE.md': random.pick([0.1, 0.5]), 'CONTEXT.md': 0.3 };
  const unread = [
    'CLAUDE.local.md',
    'AGENTS.override.md',
    'AGENTS.local.md',
    '.claude/rules/a.md',
    '.agents/AGENTS.md',
  ];
  const users = draft.own.filter((each) => each.startsWith('home/') && !each.includes('/code/'));
  const names = [
    ...Object.entries(odds).flatMap(([name, each]) => random.subset(levels, each).map((at) => `${at}/${name}`)),
    ...random.subset([...users.map((each) => `${each}/AGENTS.md`), 'home/.claude/CLAUDE.md']),
    ...random.subset([...unread, '.claude/CLAUDE.md'], 0.2).map((name) => `${cwd}/${name}`),
  ];
  for (const name of names) {
    const saved = random.pick(WAYS);
    draft.add(random.chance(0.08) ? { [name]: '' } : instructions(name, { saved, lines: ['@imported.md'] }));
  }
  draft.optional.push(`${cwd}/imported.md`, ...names.filter((name) => name.endsWith('CONTEXT.md')));
  draft.add(instructions(`${cwd}/imported.md`));
  if (names.includes(`${cwd}/AGENTS.md`) && random.chance(0.2))
    draft.add(linkTo(`${cwd}/CLAUDE.md`, `${cwd}/AGENTS.md`));
}

function addNamedInstructions(draft: Draft): void {
  const { random, levels, cwd, env } = draft;
  const write = (...names: string[]) => {
    draft.optional.push(...names);
    draft.add(...names.map((name) => instructions(name)));
  };
  const naming = (pattern: string, ...names: string[]) => {
    write(...names);
    return pattern;
  };
  for (const file of draft.some(0.45)) {
    const [one, many] = [draft.unique('one'), draft.unique('many')];
    const variable = one.replace('-', '_');
    const reachable = levels.filter((each) => !draft.isUsers(`${each}/`) && (draft.isRepository || each === cwd));
    const base = draft.isUsers(file)
      ? random.pick([...levels, 'home/.config/opencode'])
      : random.pick([...reachable, cwd]);
    const several = (...names: string[]) => write(...names.map((name) => `${base}/${many}/${name}`));
    const all = ['b.md', 'a.md', '.c.md', 'd.txt', 'in/e.md', 'in/(f).md', '.dot/g.md'];
    const patterns = [
      () => naming(`${one}.md`, ...random.subset(levels).map((each) => `${each}/${one}.md`)),
      () => naming(`./${one}-own.md`, `${path.posix.dirname(file)}/${one}-own.md`),
      () => naming(`../${path.posix.basename(cwd)}/${one}-up.md`, `${cwd}/${one}-up.md`),
      () => naming(`~/notes/${one}.md`, `home/notes/${one}.md`),
      () => {
        env[variable] = `${one}-env`;
        return naming(`{env:${variable}}.md`, `${cwd}/${one}-env.md`);
      },
      () => {
        several(...all);
        const ends = ['/*.md', '/**/*.md', '/**', '/{a,d}.*', '/[a-b].md', '/*/?.md', '', '/in/(f).md', '/+(a|d).*'];
        return random.pick([many, many, `${ROOT}/${base}/${many}`]) + random.pick(ends);
      },
      () => random.pick(['CLAUDE.md', 'AGENTS.md', '.claude/rules/*.md', 'CLAUDE.local.md']),
      () => random.pick([`${one}/missing.md`, 'http://127.0.0.1:9/rules.md']),
    ];
    draft.set(
      file,
      ['instructions'],
      random.shuffle(random.subset(patterns, 0.4)).map((make) => make()),
    );
  }
}

function addSkills(draft: Draft): void {
  const { random, levels, cwd, own } = draft;
  const shared = ['home', ...levels].flatMap((at) => [`${at}/.claude/skills`, `${at}/.agents/skills`]);
  const folders = [...shared, ...own.flatMap((at) => [`${at}/skills`, `${at}/skill`]), `${cwd}/.codex/skills`];
  for (const file of draft.some(0.2)) {
    const name = draft.unique('more-skills');
    const isInHome = draft.isUsers(file) && random.chance(0.5);
    const folder = `${isInHome ? 'home' : cwd}/${name}`;
    const paths = [isInHome ? `~/${name}` : random.pick([name, `./${name}/`, `${ROOT}/${folder}`]), 'no-skills'];
    draft.set(file, ['skills'], random.chance(0.25) ? paths : { paths });
    folders.push(folder, folder);
  }
  for (const folder of random.subset(folders, 0.45)) {
    const name = random.chance(0.3) ? random.pick(SKILLS) : draft.unique('skill');
    const isAlone = !SKILLS.includes(name);
    const place = random.pick(['', '', '', '', 'group/', 'a/b/', '.']);
    const file = `${folder}/${place}${name}/${random.chance(0.07) ? 'skill.md' : 'SKILL.md'}`;
    const fault = isAlone && random.chance(0.5) ? random.pick(FAULT_NAMES) : 'none';
    const extras = [
      'enabled: false',
      'disable-model-invocation: true',
      'paths: src/**',
      'hint: a: b',
      'the-hint: a: b',
    ];
    const more = random.subset([...extras, 'note: "one\ntwo"', 'tags: [a,\nb]'], 0.07);
    draft.add(skill(file, { name, fault, more, saved: random.pick(WAYS) }));
    if (!/\/\.(claude|agents|opencode|codex)\//.test(file)) draft.optional.push(file);
    // A link stays within the start folder or within the home, so that Dotdeck follows it.
    const scope = [cwd, 'home'].find((at) => folder.startsWith(`${at}/.`));
    if (scope && isAlone && random.chance(0.3)) {
      const link = `${scope}/${random.pick(['.claude/skills', '.agents/skills', '.opencode/skills'])}/${draft.unique('link')}`;
      draft.add(linkTo(link, path.posix.dirname(file)));
    }
  }
}

function addAgents(draft: Draft): void {
  const { random, own, cwd } = draft;
  const folders = own.flatMap((at) => [`${at}/agents`, `${at}/agent`]);
  for (const folder of random.subset([...folders, ...folders, `${cwd}/.claude/agents`], 0.22)) {
    const name = random.chance(0.5) ? random.pick(AGENTS) : random.pick(['', '', 'team/', '.']) + draft.unique('agent');
    const isAlone = !AGENTS.includes(name);
    const fault = isAlone && random.chance(0.4) ? random.pick(FAULT_NAMES) : random.pick(['none', 'no-name'] as const);
    const mode = random.pick([[], [], ['mode: subagent'], ['mode: subagent'], ['mode: all'], ['mode: primary']]);
    const extras = random.subset(['disable: true', 'hidden: true', 'tools:\n  bash: false', 'foo: 1'], 0.12);
    // Two files of one name in one folder are not merged, so a key of theirs would decide by chance.
    const hasRival = Object.keys(draft.files).some(
      (each) => each.replace(/\/agents?\//, '/') === `${path.posix.dirname(folder)}/${name}.md`,
    );
    if (hasRival) continue;
    const file = `${folder}/${name}.md`;
    draft.add(subAgent(file, { name, fault, more: [...mode, ...extras], saved: random.pick(WAYS) }));
  }
  if (random.chance(0.2)) {
    const at = random.pick(own);
    draft.add(subAgent(`${at}/agent/twin.md`), subAgent(`${at}/agents/twin.md`));
  }
  for (const at of random.subset(own, 0.06)) {
    const file = `${at}/${random.pick(['mode', 'modes'])}/${random.pick([...AGENTS, 'focus'])}.md`;
    draft.optional.push(file);
    draft.add(subAgent(file));
  }
  for (const file of draft.some(0.35)) {
    const name = random.pick([...AGENTS, 'general', draft.unique('inline')]);
    const description = inlineMarker(file, 'agent', name);
    const [key, value] = random.pick<[string, object]>([
      ['agent', { description, mode: 'subagent', prompt: 'Help.' }],
      ['agent', { description }],
      ['agent', { disable: random.chance(0.7) }],
      ['agent', { temperature: 0.2 }],
      ['mode', { description }],
      ['agents', { description, system: 'Help.', disabled: random.chance(0.3) }],
      ['agents', { description, color: 'red' }],
    ]);
    draft.set(file, [key, name], value);
  }
  if (random.chance(0.2)) {
    const folder = draft.env.XDG_CONFIG_HOME ? 'home/xdg/opencode' : 'home/.config/opencode';
    const more = ['mode: primary', 'permission:\n  skill:\n    alpha: deny\n  task:\n    "agent-*": deny'];
    const name = random.pick(['lead', 'build']);
    draft.add(subAgent(`${folder}/agents/${name}.md`, { more }));
    draft.set(`${folder}/opencode.json`, ['default_agent'], name);
  }
}

function addCommands(draft: Draft): void {
  const { random, own, cwd } = draft;
  for (const at of random.subset([...own, `${cwd}/.claude`], 0.45)) {
    const fault = random.pick(['no-name', 'no-name', 'no-front-matter', 'unquoted-colon', 'unclosed-bracket'] as const);
    const name = random.pick(COMMANDS);
    const file = `${at}/${random.pick(['command', 'commands'])}/${name}.md`;
    draft.add(command(file, { name, fault, saved: random.pick(WAYS) }));
  }
  for (const file of draft.some(0.2)) {
    const name = random.pick(COMMANDS);
    draft.set(file, [random.pick(['command', 'command', 'commands']), name], {
      template: inlineMarker(file, 'command', name),
    });
  }
}

function addServers(draft: Draft): void {
  const { random, cwd } = draft;
  for (const file of draft.some(0.55)) {
    for (const id of random.subset(SERVERS, 0.4)) {
      const foreign = server(file, id);
      const local = { type: 'local', command: [foreign.command, ...foreign.args] };
      const [at, value] = random.pick<[string[], object]>([
        [['mcp'], local],
        [['mcp'], local],
        [['mcp'], { ...local, env: { A: 'b' } }],
        [['mcp'], { ...local, enabled: random.chance(0.5) }],
        [['mcp'], { enabled: random.chance(0.4) }],
        [['mcp'], { ...local, disabled: random.chance(0.6) }],
        [['mcp'], { ...foreign, type: 'stdio', enabled: true }],
        [['mcp', 'servers'], random.pick([local, local, foreign])],
        [['mcpServers'], foreign],
      ]);
      draft.set(file, [...at, id], value);
    }
  }
  if (random.chance(0.3))
    draft.add(jsonFile(`${cwd}/.mcp.json`, { mcpServers: { one: server(`${cwd}/.mcp.json`, 'one') } }));
}

function addPermissions(draft: Draft): void {
  const { random } = draft;
  const action = () => random.pick(['deny', 'deny', 'allow', 'ask']);
  for (const file of draft.some(0.3)) {
    const patterns = (names: string[]) =>
      Object.fromEntries(random.shuffle(random.subset(names, 0.4)).map((name) => [name, action()]));
    const [at, value] = random.pick<[string[], unknown]>([
      [['permission', 'skill'], patterns([...SKILLS, '*', 'skill-?', 'skill-*1'])],
      [['permission', 'skill'], patterns([...SKILLS, 'skill-1*'])],
      [['permission', 'task'], patterns([...AGENTS, '*', 'agent-*'])],
      [['permission', random.pick(['skill', 'task', 'lint', 's*'])], action()],
      [['tools', random.pick(['skill', 'task', 'lint'])], random.chance(0.3)],
      [['agent', 'build', 'permission', 'skill'], patterns([...SKILLS, '*'])],
    ]);
    draft.set(file, at, value);
  }
}

/** A plugin shows that it ran by adding a tool, whose description is its marker. */
function addPrograms(draft: Draft): void {
  const { random, own } = draft;
  const tool = (file: string) => `{ description: '${marker(file)}', args: {}, execute: async () => 'done' }`;
  const write = (file: string, text: string) => {
    draft.optional.push(file);
    draft.add({ [file]: text });
  };
  const plugin = (file: string) =>
    write(file, `export const Plugin = async () => ({ tool: { ${marker(file).toLowerCase()}: ${tool(file)} } });\n`);
  for (const at of random.subset(own, 0.15))
    plugin(
      `${at}/${random.pick(['plugin', 'plugins', 'plugins', 'plugins/in'])}/note.${random.pick(['js', 'ts', 'ts', 'mjs'])}`,
    );
  for (const at of random.subset(own, 0.2)) {
    const file = `${at}/${random.pick(['tool', 'tools'])}/${random.pick(['lint', 'count'])}.${random.pick(['js', 'ts'])}`;
    write(file, `export default ${tool(file)};\n`);
  }
  for (const file of draft.some(0.12)) {
    const name = draft.unique('own');
    const [spec, target] = random.pick([
      [`${name}.js`, `${name}.js`],
      [name, `${name}/index.ts`],
      [name, `${name}.js`],
    ]);
    plugin(`${path.posix.dirname(file)}/${target}`);
    draft.set(file, ['plugin'], [random.pick([`./${spec}`, [`./${spec}`, {}]]), './missing.js']);
  }
}

/** Each of these faults keeps OpenCode from starting, if it reads the file. */
function addFault(draft: Draft): void {
  const { random, own } = draft;
  const file = random.pick([...draft.configs.keys()]);
  const at = random.pick(own);
  const rewrite = (text: string) => {
    draft.configs.delete(file);
    draft.add({ [file]: text });
  };
  random.pick([
    () => rewrite(random.pick(['{"share": "manual"', '\n', '[]'])),
    () => draft.set(file, ['mcp', 'faulty'], server(file, 'faulty')),
    () => draft.set(file, ['instructions'], 'AGENTS.md'),
    () => draft.set(file, ['permissions'], {}),
    () => draft.set(file, ['username'], '{file:./missing.txt}'),
    () => draft.set(file, ['default_agent'], 'explore'),
    () => draft.add(subAgent(`${at}/agents/faulty.md`, { more: [random.pick(['tools: Read, Grep', 'color: blue'])] })),
    () => draft.add(command(`${at}/commands/faulty.md`, { more: ['subtask: maybe'] })),
  ])();
}

export function layout(random: Random): Layout {
  const draft = new Draft(random);
  addInstructions(draft);
  addNamedInstructions(draft);
  addSkills(draft);
  addAgents(draft);
  addCommands(draft);
  addServers(draft);
  addPermissions(draft);
  addPrograms(draft);
  if (random.chance(0.2)) addFault(draft);
  for (const [file, config] of draft.configs) {
    const fault = random.pick(['none', 'none', 'none', 'comment', 'trailing-comma', 'bom'] as const);
    const harmless = random.pick([{}, {}, { theme: 'dark' }, { unknown: 1 }, { username: '{file:name.txt}' }]);
    if ('username' in harmless) draft.add({ [`${path.posix.dirname(file)}/name.txt`]: 'A "user"\n' });
    draft.add(jsonFile(file, { ...harmless, ...config }, random.chance(0.03) ? 'empty' : fault));
  }

  const { files, cwd, env, levels, top } = draft;
  if (random.chance(0.2)) {
    const permission = { skill: { gamma: 'deny' } };
    const content = {
      instructions: ['CLAUDE.md'],
      mcp: { one: { enabled: false } },
      agent: { helper: { disable: true } },
      permission,
    };
    env.OPENCODE_CONFIG_CONTENT = JSON.stringify(Object.fromEntries(random.subset(Object.entries(content), 0.6)));
  }
  // OpenCode ends a headless turn if the model reads outside the repository or, without one, the start folder.
  const readable = levels.filter((each) => `${each}/`.startsWith(`${draft.isRepository ? top : cwd}/`));
  const reads = random.subset([...readable, `${cwd}/.claude`], 0.5).filter(() => top !== 'home');
  // This command is always there, so that the turn has one to run whichever definition wins.
  const usual = env.XDG_CONFIG_HOME ? 'home/xdg/opencode' : 'home/.config/opencode';
  const name = random.chance(0.4) ? random.pick(COMMANDS) : undefined;
  if (name) {
    delete files[`${usual}/command/${name}.md`];
    draft.add(command(`${usual}/commands/${name}.md`));
  }
  // Dotdeck looks for files that no tool reads only in the project and in the tools' folders of the home.
  const isSearched = (name: string) =>
    (top !== 'home' && name.startsWith(`${draft.isRepository ? top : cwd}/`)) || /^home\/\.(?!config)/.test(name);
  const mayBeAbsent = [...draft.optional, ...Object.keys(files).filter((name) => !isSearched(name))];
  return {
    files,
    cwd,
    env,
    reads: reads.map((each) => `${each}/read.ts`),
    prompt: name && `/${name}`,
    mayBeAbsent,
  };
}
