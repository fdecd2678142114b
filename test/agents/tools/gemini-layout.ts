// This file draws a random layout for Gemini CLI. Names come from small pools, so that they often clash.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Files } from '../../support/world.ts';
import type { Layout } from '../agent.ts';
import {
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

const WAYS_SAVED = Object.keys(SAVED) as (keyof typeof SAVED)[];
const INSTRUCTION_NAMES = ['GEMINI.md', 'AGENTS.md', 'CONTEXT.md'];
const SKILLS = ['lint', 'ship', 'plot', 'tidy', 'scan'];
const AGENTS = ['critic', 'tester', 'writer', 'generalist'];
const SERVERS = ['db', 'Docs', 'web'];
const COMMANDS = ['deploy', 'git/push', 'two words', '.hidden', 'plan'];

/** Some of these lines fit a sub-agent's schema, and some do not. */
const AGENT_LINES = [
  ...['model: inherit', 'kind: local', 'temperature: 0.2', 'max_turns: 5', 'display_name: Helper', 'tools: []'],
  ...['tools: [read_file, "mcp_db_*", search_file_content]', 'tools: [\n  glob,\n]', 'tools:\n  - "*"'],
  ...['mcp_servers:\n  own:\n    command: none\n    other: 1', 'mcp_servers:\n  own:\n    args: [1]'],
  ...['tools: Read, Grep', 'tools: [Bash]', 'tools: [mcp__db__query]', 'tools:', 'color: red', 'enabled: false'],
  ...['max_turns: 0', 'temperature: warm', 'model: 4', 'kind: remote', 'mcpServers: {}'],
];

const SKILL_LINES = ['enabled: false', 'disable-model-invocation: true', 'paths: src/**', 'metadata:\n  name: inner'];

const COMMAND_TEXTS = [
  ...Array(8).fill((word: string) => `description = "Does a job."\nprompt = """\n${word} {{args}}\n"""\n`),
  (word: string) => `prompt = '${word}'\r\nother = 1\r\n`,
  (word: string) => `\uFEFFprompt = "${word}"\n`,
  (word: string) => `description = "${word}"\n`,
  (word: string) => `prompt = "${word}"\ndescription = 1\n`,
  (word: string) => `prompt = "${word}\n`,
  (word: string) => `prompt = "${word} \\e"\n`,
  (word: string) => `prompt = """${word} "so""""\n`,
];

/** The parts of a layout add to this draft. */
class Draft {
  readonly random: Random;
  readonly files: Files = {};
  readonly env: Record<string, string> = {};
  readonly mayBeAbsent: string[] = [];
  readonly prompts: string[] = [];
  /** The repository, or the folder that stands for one. */
  readonly root: string;
  readonly cwd: string;
  /** Gemini CLI's home is elsewhere if `GEMINI_CLI_HOME` is set. */
  readonly home: string;
  readonly folders: string[];
  /** Each folder's `.gemini/settings.json` gets these keys. */
  readonly settings = new Map<string, object>();

  constructor(random: Random) {
    this.random = random;
    this.root = random.pick(['ws', 'ws', 'ws', 'ws', 'top/ws', 'top/ws', 'home/code/ws', 'home/code/ws', 'home']);
    const below = this.root === 'home' ? [] : ['App', 'App/deep', 'pkg', 'pkg/deep', 'pkg/deep/low'];
    this.folders = [this.root, ...below.map((name) => `${this.root}/${name}`)];
    this.cwd = random.chance(0.4) ? this.root : random.pick(this.folders.slice(0, 5));
    this.home = random.chance(0.15) ? 'elsewhere' : 'home';
    if (this.home !== 'home') this.env.GEMINI_CLI_HOME = `${ROOT}/${this.home}`;
    if (random.chance(this.root === 'home' ? 0.3 : 0.8)) this.add(repository(this.root));
    else if (this.root === 'home/code/ws' && random.chance(0.5)) this.add(repository('home'));
    if (this.root !== 'home' && random.chance(0.1)) this.add(repository(`${this.root}/pkg`));
  }

  /** Gemini CLI reads the first two of these folders' `.gemini`. It may read none of the others'. */
  get bases(): string[] {
    return [...new Set([this.home, this.cwd, this.root, 'home'])];
  }

  /** An earlier file of the same name stays. */
  add(files: Files): void {
    for (const [name, content] of Object.entries(files)) this.files[name] ??= content;
  }

  /** No tool reads such a file unless something names it. */
  addUnnamed(files: Files): void {
    this.add(files);
    this.mayBeAbsent.push(...Object.keys(files));
  }

  saved(): keyof typeof SAVED {
    return this.random.chance(0.25) ? this.random.pick(WAYS_SAVED) : 'plain';
  }

  set(base: string, at: string[], value: unknown): void {
    if (!this.settings.has(base)) this.settings.set(base, {});
    const parent = at
      .slice(0, -1)
      .reduce((map, key) => Object.assign(map, { [key]: map[key] ?? {} })[key], this.settings.get(base));
    parent[at.at(-1)] = value;
  }

  /** Each folder's settings get the key with this probability. */
  maybeSet(probability: number, key: string, value: () => unknown): void {
    for (const base of this.random.subset(this.bases, probability)) this.set(base, key.split('.'), value());
  }
}

/** The result is the lines that import new files into `file`, or that look as if they did. */
function addImports(draft: Draft, file: string): string[] {
  const { random } = draft;
  const [folder, stem] = [posix.dirname(file), marker(file).slice(-4)];
  const kinds = [
    'plain',
    'bare',
    'span',
    'fence',
    'tildes',
    'stop',
    'glued',
    'chain',
    'circle',
    'up',
    'out',
    'home',
    'absolute',
  ];
  return random.shuffle(random.subset(kinds, 0.25)).flatMap((kind) => {
    const name = `n${stem}-${kind}.md`;
    const make = (at: string, ...lines: string[]) =>
      draft.addUnnamed(instructions(at, { lines, saved: draft.saved() }));
    const far = { up: posix.dirname(folder), out: 'outside', home: 'home' }[kind];
    const target = posix.join(far ?? folder, name);
    if (kind === 'chain') {
      const link = (index: number) => (index === 0 ? name : `${stem}-${index}.md`);
      for (let index = 0; index < 7; index++) make(`${folder}/${link(index)}`, `@./${link(index + 1)}`);
    } else make(target, ...(kind === 'circle' ? [`@./${name}`, `@./${posix.basename(file)}`] : []));
    const lines = {
      bare: [`Ask @alice, and see @${name} and @gone.md`],
      span: [`\`see @./${name} \``],
      fence: ['```', `@./${name}`, '```'],
      tildes: ['~~~', `@./${name}`, '~~~'],
      stop: [`See @./${name}.`],
      glued: [`(@./${name} )`],
      home: [`@~/${name}`],
      absolute: [`@${ROOT}/${target}`],
    };
    return lines[kind] ?? [`@./${posix.relative(folder, target)}`];
  });
}

function addInstructions(draft: Draft): void {
  const { random, root, home, cwd } = draft;
  const above = posix.dirname(root);
  const lower = draft.folders.filter((folder) => folder.startsWith(`${cwd}/`));
  if (lower.length > 0 && random.chance(0.5)) {
    const [own, low] = [`${cwd}/GEMINI.md`, `${random.pick(lower)}/GEMINI.md`];
    const isLinked = random.chance(0.5);
    draft.add(instructions(own, { lines: isLinked ? [] : [`@${posix.relative(cwd, low)}`] }));
    draft.add(isLinked ? linkTo(low, own) : instructions(low));
  }
  if (lower.length > 0 && random.chance(0.25))
    draft.add({ [`${cwd}/.geminiignore`]: random.pick(['deep/\n', 'pkg\r\nlow\r\n', 'GEMINI.md\n']) });
  const folders = new Set([`${home}/.gemini`, 'home/.gemini', ...draft.folders, 'home', above, 'beside']);
  for (const folder of folders) {
    const isOwn = draft.folders.includes(folder) || folder === `${home}/.gemini`;
    const names = INSTRUCTION_NAMES.filter((name) => random.chance(name === 'GEMINI.md' ? 0.65 : 0.3));
    for (const name of names) {
      const [file, first] = [posix.join(folder, name), posix.join(folder, names[0])];
      if (name !== names[0] && random.chance(0.3)) draft.add(linkTo(file, first));
      else {
        // Dotdeck does not open what a project names outside itself, so only these folders have imports.
        const lines = isOwn && random.chance(0.45) ? addImports(draft, file) : [];
        const files = instructions(file, { lines, saved: draft.saved() });
        if (name === 'CONTEXT.md') draft.addUnnamed(files);
        else draft.add(files);
      }
    }
  }
  if (random.chance(0.3)) draft.add(instructions(`${cwd}/.gemini/GEMINI.md`));
  if (random.chance(0.2))
    draft.addUnnamed(instructions(`${cwd}/${random.pick(['gemini.md', 'GEMINI.local.md', 'CLAUDE.md'])}`));

  const names = [
    'AGENTS.md',
    ['AGENTS.md'],
    ['GEMINI.md', 'CONTEXT.md', 'AGENTS.md'],
    [' CONTEXT.md '],
    '$NOTES',
    `\${UNSET:-AGENTS.md}`,
  ];
  draft.maybeSet(0.35, 'context.fileName', () => random.pick(names));
  draft.maybeSet(0.05, 'contextFileName', () => 'AGENTS.md');
  if (random.chance(0.3)) draft.env.NOTES = 'CONTEXT.md';
  else if (random.chance(0.4))
    draft.add({ [`${random.pick(draft.bases)}/${random.pick(['.env', '.gemini/.env'])}`]: 'NOTES=AGENTS.md\n' });
  draft.maybeSet(0.1, 'context.importFormat', () => random.pick(['flat', 'flat', 'tree']));
  draft.maybeSet(0.1, 'context.memoryBoundaryMarkers', () => random.pick([[], ['.top'], ['.top', '.git']]));
  draft.add({ [posix.join(random.pick([above, ...draft.folders.slice(0, 4)]), '.top')]: '' });
  draft.add({
    beside: { folder: true },
    ...Object.fromEntries(draft.folders.map((folder) => [folder, { folder: true }])),
  });
  const included = [posix.relative(cwd, 'beside'), `${ROOT}/beside`, `${ROOT}/${draft.folders.at(-1)}`];
  draft.maybeSet(0.12, 'context.includeDirectories', () => [random.pick(included)]);

  if (random.chance(0.15)) {
    draft.add({ [`${home}/.gemini/projects.json`]: { json: { projects: { [`${ROOT}/${cwd}`]: 'own' } } } });
    for (const name of random.subset(['MEMORY.md', 'GEMINI.md'], 0.7))
      draft.addUnnamed(instructions(`${home}/.gemini/tmp/own/memory/${name}`));
  }
  if (random.chance(0.12)) {
    draft.addUnnamed(
      instructions(`${cwd}/.gemini/system.md`, { lines: [`\${AgentSkills}`, ...random.subset([`\${SubAgents}`])] }),
    );
    draft.env.GEMINI_SYSTEM_MD = random.pick(['1', 'TRUE', '.gemini/system.md', 'false']);
  }
}

function addSkills(draft: Draft, folder: string, add = draft.add.bind(draft)): void {
  const { random } = draft;
  for (const name of random.subset(SKILLS, 0.35)) {
    const odd = [
      `${name}/skill.md`,
      `group/${name}/SKILL.md`,
      `.${name}/SKILL.md`,
      'SKILL.md',
      `${name}-copy/SKILL.md`,
    ];
    const file = `${folder}/${random.chance(0.2) ? random.pick(odd) : `${name}/SKILL.md`}`;
    const fault = random.chance(0.35) ? random.pick(FAULT_NAMES) : 'none';
    const options = { name, fault, more: random.subset(SKILL_LINES, 0.1), saved: draft.saved() };
    if (file.endsWith(`skills/${name}/SKILL.md`) && random.chance(0.15)) {
      const target = `${posix.dirname(folder)}/shared/${name}`;
      draft.addUnnamed(skill(`${target}/SKILL.md`, options));
      draft.add(linkTo(posix.dirname(file), target));
    } else if (file.endsWith('skills/SKILL.md')) draft.addUnnamed(skill(file, options));
    else add(skill(file, options));
  }
}

/** Two skills of one folder share a name, and a third is linked into the other folder. */
function addTwinSkills(draft: Draft): void {
  const [own, shared] = draft.random.shuffle(['.gemini', '.agents']).map((name) => `${draft.cwd}/${name}/skills`);
  for (const folder of ['one', 'two']) draft.add(skill(`${own}/${folder}/SKILL.md`, { name: 'twin' }));
  draft.add({ ...skill(`${own}/both/SKILL.md`), ...linkTo(`${shared}/both`, `${own}/both`) });
}

/** The result has each file's text under the sub-agent's name. */
function addAgents(draft: Draft, folder: string, add = draft.add.bind(draft)): Record<string, string> {
  const { random } = draft;
  const texts = random.subset(AGENTS, 0.4).map((name) => {
    const odd = [`_${name}.md`, `.${name}.md`, `low/${name}.md`, `${name}.txt`, `A-${name}.md`];
    const file = `${folder}/${random.chance(0.2) ? random.pick(odd) : `${name}.md`}`;
    const fault = random.chance(0.2) ? random.pick(FAULT_NAMES) : 'none';
    const options = { name, fault, more: random.chance(0.5) ? [random.pick(AGENT_LINES)] : [], saved: draft.saved() };
    const target = random.chance(0.1) ? `${posix.dirname(folder)}/shared/${name}.md` : file;
    const files = subAgent(target, options);
    add(files);
    if (target !== file) draft.add(linkTo(file, target));
    if (target !== file) draft.mayBeAbsent.push(target);
    if (random.chance(0.1)) add(subAgent(`${folder}/${name}-twin.md`, { name }));
    return [name, files[target]];
  });
  return Object.fromEntries(texts);
}

function addCommands(draft: Draft, folder: string, prefix: string, add = draft.add.bind(draft)): void {
  const { random } = draft;
  for (const name of random.subset(COMMANDS, 0.35)) {
    const file = `${folder}/${name}.${random.chance(0.9) ? 'toml' : 'md'}`;
    add({ [file]: random.pick(COMMAND_TEXTS)(marker(file)) });
    const typed = name.replace('/', ':').replace(' ', '_');
    // The built-in command would end the run.
    draft.prompts.push(`/${name === 'plan' || random.chance(0.3) ? prefix : ''}${typed}`);
  }
}

function serversIn({ random }: Draft, file: string, probability: number): object {
  const definitions = random.subset(SERVERS, probability).map((id) => {
    const extra = random.chance(0.3) && random.pick([{ enabled: false }, { disabled: true }, { timeout: '9000' }]);
    return [id, random.chance(0.12) ? { env: { MODE: 'own' } } : { ...server(file, id), ...extra }];
  });
  return Object.fromEntries(definitions);
}

function addExtensions(draft: Draft): void {
  const { random, home, cwd, root } = draft;
  const addUnnamed = draft.addUnnamed.bind(draft);
  const installed = `${home}/.gemini/extensions`;
  const places = [
    `${installed}/b-kit`,
    `${installed}/c-pack`,
    ...(cwd === home ? [] : [`${cwd}/.gemini/extensions/own`]),
  ];
  for (const place of random.subset(places, 0.4)) {
    const name = posix.basename(place).replace(/^.-/, '');
    const type = place.startsWith(installed) ? random.pick(['', '', 'link', 'git']) : '';
    const folder = type === 'link' ? `linked/${name}` : place;
    if (type)
      draft.add({
        [`${place}/.gemini-extension-install.json`]: {
          json: { type, source: `${type === 'git' ? 'file://' : ''}${ROOT}/${folder}` },
        },
      });
    const file = `${folder}/gemini-extension.json`;
    const contextFileName = random.pick([undefined, undefined, 'NOTES.md', ['NOTES.md', 'GEMINI.md', '../OUT.md']]);
    const fault = random.chance(0.12) && random.pick([{ version: undefined }, { name: 'a b' }]);
    const manifest = { name, version: '1.0.0', contextFileName, mcpServers: serversIn(draft, file, 0.35), ...fault };
    draft.add(jsonFile(file, manifest, random.chance(0.1) ? random.pick(['comment', 'bom'] as const) : 'none'));
    for (const each of random.subset(['GEMINI.md', 'NOTES.md', '../OUT.md'], 0.7)) {
      const at = posix.join(folder, each);
      addUnnamed(instructions(at, { lines: each === 'NOTES.md' && random.chance(0.5) ? addImports(draft, at) : [] }));
    }
    addSkills(draft, `${folder}/skills`, addUnnamed);
    addAgents(draft, `${folder}/agents`, addUnnamed);
    addCommands(draft, `${folder}/commands`, `${name}:`, addUnnamed);
  }
  const rules = [
    `!${ROOT}/*`,
    `!${ROOT}/${root}/*`,
    `!${ROOT}/${root}/`,
    `${ROOT}/${cwd}/`,
    `!${ROOT}/${cwd}`,
    `!${ROOT}/beside/*`,
  ];
  const overrides = () => ({ overrides: random.shuffle(random.subset(rules, 0.3)) });
  if (random.chance(0.5)) {
    const json = { kit: overrides(), pack: random.chance(0.15) ? {} : overrides() };
    draft.add({ [`${installed}/extension-enablement.json`]: { json } });
  }
  draft.maybeSet(0.05, 'security.blockGitExtensions', () => true);
  draft.maybeSet(0.03, 'security.allowedExtensions', () => ['kit$']);
}

function addCollections(draft: Draft): void {
  const { random, home, cwd } = draft;
  for (const base of draft.bases) {
    const add = base === 'elsewhere' ? draft.addUnnamed.bind(draft) : draft.add.bind(draft);
    for (const name of ['.gemini', '.agents']) addSkills(draft, `${base}/${name}/skills`, add);
    addCommands(draft, `${base}/.gemini/commands`, base === home ? 'user.' : 'workspace.', add);
    const texts = addAgents(draft, `${base}/.gemini/agents`, add);
    draft.set(base, ['mcpServers'], serversIn(draft, `${base}/.gemini/settings.json`, 0.4));
    if (base !== cwd) continue;
    const hashOf = (text: string) =>
      createHash('sha256')
        .update(random.chance(0.85) ? text : `${text} `)
        .digest('hex');
    const hashes = random.subset(Object.entries(texts), 0.8).map(([name, text]) => [name, hashOf(text)]);
    draft.add({
      [`${home}/.gemini/acknowledgments/agents.json`]: { json: { [`${ROOT}/${cwd}`]: Object.fromEntries(hashes) } },
    });
  }
  if (random.chance(0.2)) draft.add(skill(`${cwd}/.claude/skills/other/SKILL.md`));
  draft.maybeSet(0.25, 'skills.disabled', () => random.subset([...SKILLS, 'LINT', 'my_ship'], 0.25));
  draft.maybeSet(0.06, 'skills.enabled', () => random.pick([false, 'false', true]));
  draft.maybeSet(0.2, 'agents.overrides', () => ({ [random.pick(AGENTS)]: { enabled: random.chance(0.3) } }));
  draft.maybeSet(0.04, 'experimental.enableAgents', () => false);
  draft.maybeSet(0.05, 'tools.core', () => ['read_file', ...random.subset(['invoke_agent'])]);
  draft.maybeSet(0.03, 'tools.exclude', () => ['invoke_agent']);
  draft.maybeSet(0.15, 'mcp.excluded', () => random.subset([...SERVERS, 'docs'], 0.4));
  draft.maybeSet(0.15, 'mcp.allowed', () => random.subset([...SERVERS, 'DB'], 0.5));
  for (const base of random.subset(draft.bases, 0.04)) {
    const { command, args } = server(`${base}/.gemini/settings.json`, 'mcp');
    draft.set(base, ['mcp', 'serverCommand'], [command, ...args].map((word) => `'${word}'`).join(' '));
  }
  draft.maybeSet(0.05, 'excludeMCPServers', () => SERVERS);
  if (random.chance(0.3)) {
    const switches = { [random.pick([...SERVERS, 'docs'])]: { enabled: random.chance(0.2) } };
    draft.add(
      jsonFile(`${home}/.gemini/mcp-server-enablement.json`, switches, random.chance(0.2) ? 'comment' : 'none'),
    );
  }
}

/** A headless run refuses an untrusted folder, unless the check is off and a variable withholds the trust. */
function addTrust(draft: Draft): void {
  const { random, env, home, cwd, root } = draft;
  const way = random.pick(['rules', 'rules', 'rules', 'rules', 'mixed', 'mixed', 'variable', 'setting', 'withheld']);
  if (way === 'variable') env.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  if (way === 'setting' || way === 'withheld') draft.set(home, ['security', 'folderTrust', 'enabled'], false);
  if (way === 'withheld')
    Object.assign(env, random.pick([{ GEMINI_CLI_TRUST_WORKSPACE: 'false' }, { GEMINI_RESTRICTED_MODE: 'true' }]));
  draft.add(linkTo('alias', root));
  const granting = [
    [cwd, 'TRUST_FOLDER'],
    [`${root}/`, 'TRUST_FOLDER'],
    [`${cwd}/any`, 'TRUST_PARENT'],
    [root, 'TRUST_PARENT'],
    ['alias', 'TRUST_FOLDER'],
  ];
  const others = [
    ['', 'DO_NOT_TRUST'],
    [root, 'DO_NOT_TRUST'],
    [cwd, 'DO_NOT_TRUST'],
    [`${cwd}/any`, 'TRUST_FOLDER'],
    ['a-long-name-beside-the-rest', 'TRUST_PARENT'],
  ];
  const rules =
    way === 'rules' ? [random.pick(granting)] : random.shuffle(random.subset([...granting, ...others], 0.3));
  const file = random.chance(0.1) ? 'trust.json' : `${home}/.gemini/trustedFolders.json`;
  if (file === 'trust.json') env.GEMINI_CLI_TRUSTED_FOLDERS_PATH = `${ROOT}/${file}`;
  const levels = Object.fromEntries(rules.map(([folder, level]) => [`${ROOT}/${folder}`, level]));
  draft.add(jsonFile(file, levels, random.chance(0.2) ? 'comment' : 'none'));
}

/** Each of these faults keeps Gemini CLI from starting, if it reads the file. */
function addFatalFault(draft: Draft): void {
  const { random, home, cwd } = draft;
  const kind = random.pick(['settings', 'settings', 'folder', 'twins', 'trust']);
  if (kind === 'folder') draft.set(cwd, ['context', 'includeDirectories'], ['gone']);
  if (kind === 'trust') draft.files[`${home}/.gemini/trustedFolders.json`] = { json: { [ROOT]: 'YES' } };
  for (const name of kind === 'twins' ? ['x', 'y'] : [])
    draft.add({
      [`${home}/.gemini/extensions/${name}/gemini-extension.json`]: { json: { name: 'twin', version: '1' } },
    });
  // The run adds the way to sign in to the user's file, which would fix an empty one.
  const base = random.pick(draft.bases);
  const fault = random.pick(
    base === home ? (['bom'] as const) : (['trailing-comma', 'unclosed', 'empty', 'bom'] as const),
  );
  if (kind === 'settings') draft.add(jsonFile(`${base}/.gemini/settings.json`, draft.settings.get(base), fault));
}

export function geminiLayout(random: Random): Layout {
  const draft = new Draft(random);
  for (const add of [addInstructions, addCollections, addExtensions, addTrust]) add(draft);
  if (random.chance(0.1)) addFatalFault(draft);
  for (const [base, settings] of draft.settings)
    draft.add(jsonFile(`${base}/.gemini/settings.json`, settings, random.chance(0.25) ? 'comment' : 'none'));
  // Anyone may write to this file's folder, so Gemini CLI must skip it.
  if (random.chance(0.1)) {
    draft.add(
      jsonFile('etc/settings.json', {
        skills: { enabled: false },
        mcpServers: { db: server('etc/settings.json', 'db') },
      }),
    );
    draft.add({ etc: { folder: true, mode: 0o777 } });
    draft.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH = `${ROOT}/etc/settings.json`;
  }
  const { files, cwd, env, mayBeAbsent, prompts } = draft;
  // Dotdeck searches the repository, or else the start folder. Of the home it searches only the tools' folders.
  const repositories = draft.folders.filter(
    (folder) => files[`${folder}/.git/HEAD`] && `${cwd}/`.startsWith(`${folder}/`),
  );
  const searched = cwd === 'home' ? 'home/.' : `${repositories.at(-1) ?? cwd}/`;
  mayBeAbsent.push(...Object.keys(files).filter((name) => /^home\/[^.]/.test(name) && !name.startsWith(searched)));
  const reads = random.subset(draft.folders, 0.35).map((folder) => `${folder}/code.ts`);
  const prompt = prompts.length > 0 && random.chance(0.85) ? random.pick(prompts) : undefined;
  if (random.chance(0.1) && cwd !== 'home') addTwinSkills(draft);
  return { files, cwd, env, reads, prompt, mayBeAbsent };
}
