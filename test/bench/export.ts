// The same 130 entries are written in Dotdeck's form and in rulesync's, and each program exports them to four tools.
import fs from 'node:fs';
import { install } from '../agents/install.ts';
import { CLI, type Files, markdown, type World } from '../support/world.ts';
import { type Benchmark, type Contender, nodeProcess } from './support/measure.ts';

const RULESYNC_VERSION = '17.0.0';
const [DOTDECK, RULESYNC] = ['`dotdeck export --write`', `\`rulesync generate\` ${RULESYNC_VERSION}`];
const AGAIN = ', with nothing to change';

const STEP = '- Read the files that the request names, make the smallest change that works, and run the tests.\n';
const body = (name: string, kilobytes: number) => `\n# ${name}\n\n${STEP.repeat(kilobytes * 10)}`;
const names = (stem: string, length: number) => Array.from({ length }, (_, index) => `${stem}-${index}`);
const about = (name: string) => `description: Handles ${name}. Use when asked to plan, run or review that job.`;

/** Each item has Dotdeck's file and rulesync's. The lengths are about those of public repositories' files. */
function sources(): [own: Files, theirs: Files][] {
  const all = 'targets: ["*"]';
  const mcpServers = Object.fromEntries(
    names('server', 7).map((name) => [name, { command: 'npx', args: ['-y', `@acme/${name}`], env: { KEY: '${KEY}' } }]),
  );
  const handler = (command: string) => ({ matcher: 'Bash', hooks: [{ type: 'command', command, timeout: 10 }] });
  return [
    [{ 'agents.md': body('Project', 6) }, { 'rules/overview.md': markdown(`root: true\n${all}`, body('Project', 6)) }],
    ...names('rule', 30).map((name) => [
      { [`rules/${name}.md`]: markdown(`${about(name)}\nglobs: "src/${name}/**"`, body(name, 2)) },
      { [`rules/${name}.md`]: markdown(`${about(name)}\nglobs: ["src/${name}/**"]\n${all}`, body(name, 2)) },
    ]),
    ...names('command', 30).map((name) => [
      { [`commands/${name}.md`]: markdown(about(name), body(name, 3)) },
      { [`commands/${name}.md`]: markdown(`${about(name)}\n${all}`, body(name, 3)) },
    ]),
    ...names('skill', 40).map((name) => [
      { [`skills/${name}/SKILL.md`]: markdown(`name: ${name}\n${about(name)}`, body(name, 9)) },
      { [`skills/${name}/SKILL.md`]: markdown(`name: ${name}\n${about(name)}\n${all}`, body(name, 9)) },
    ]),
    ...names('agent', 20).map((name) => [
      { [`agents/${name}/agent.md`]: markdown(about(name), body(name, 4)) },
      { [`subagents/${name}.md`]: markdown(`name: ${name}\n${about(name)}\n${all}`, body(name, 4)) },
    ]),
    [{ 'mcp.json': { json: { mcpServers } } }, { 'mcp.jsonc': { json: { mcpServers } } }],
    [
      {
        'hooks.json': { json: { guard: { PreToolUse: [handler('guard')] }, lint: { PostToolUse: [handler('lint')] } } },
      },
      {
        'hooks.jsonc': {
          json: {
            version: 1,
            hooks: {
              preToolUse: [{ matcher: 'Bash', command: 'guard' }],
              postToolUse: [{ matcher: 'Bash', command: 'lint' }],
            },
          },
        },
      },
    ],
  ];
}

/** `forget` removes what the program keeps besides the tools' files. Removing is not timed. */
function contenders(
  world: World,
  name: string,
  folder: string,
  args: string[],
  forget: string[],
): Record<string, Contender> {
  const samples = [
    '.claude/commands/command-29.md',
    '.cursor/rules/rule-29.mdc',
    '.codex/agents/agent-19.toml',
    '.mcp.json',
  ];
  const run = nodeProcess({ ...world, ws: world.path(folder) }, args, () =>
    samples.every((file) => world.exists(`${folder}/${file}`)),
  );
  const source = fs.readdirSync(world.path(folder));
  function clear() {
    const written = fs.readdirSync(world.path(folder)).filter((each) => !source.includes(each));
    for (const each of [...written.map((file) => `${folder}/${file}`), ...forget])
      fs.rmSync(world.path(each), { recursive: true, force: true });
  }
  return {
    [name]() {
      clear();
      return run();
    },
    [name + AGAIN]: run,
  };
}

export const exporting: Benchmark = {
  title: '130 entries to Claude Code, Codex, Cursor and OpenCode, whole process',
  repeats: 15,
  async prepare(world) {
    const [, rulesync] = install(
      { package: 'rulesync', folder: 'rulesync', program: 'rulesync/dist/cli/index.js' },
      RULESYNC_VERSION,
    );
    for (const pair of sources())
      for (const [index, folder] of ['ws/.agents', 'peer/.rulesync'].entries())
        world.write(
          Object.fromEntries(Object.entries(pair[index]).map(([file, content]) => [`${folder}/${file}`, content])),
        );
    world.write({ 'ws/.git': { folder: true }, 'peer/.git': { folder: true } });
    for (const { kind, id, fingerprint } of await world.json('trust', 'list'))
      await world.run(['trust', 'approve', kind, id, '--fingerprint', fingerprint]);

    const tools = ['claude-code', 'codex', 'cursor', 'opencode'].flatMap((tool) => ['--to', tool]);
    const records = [
      'app/exports',
      'app/journal',
      ...['dotdeck.lock', 'dotdeck.toml', '.gitattributes'].map((name) => `ws/.agents/${name}`),
    ];
    const features = 'rules,commands,skills,subagents,mcp,hooks';
    return {
      ...contenders(world, DOTDECK, 'ws', [CLI, 'export', '--write', ...tools], records),
      ...contenders(
        world,
        RULESYNC,
        'peer',
        [rulesync, 'generate', '-t', 'claudecode,codexcli,cursor,opencode', '-f', features],
        [],
      ),
    };
  },
  targets: (result) =>
    ['', AGAIN].map((when) => ({
      label: `Times faster than rulesync${when}`,
      value: result[RULESYNC + when].ms / result[DOTDECK + when].ms,
      atLeast: 4,
    })),
};
