import { opencodeLoader } from '../../../electron/tools/load/opencode/index.ts';
import { markdown } from '../../support/world.ts';
import { ROOT, repository } from '../files.ts';
import { markOf, type Trial, touch } from './trial.ts';

const writes = (name: string) => `process.getBuiltinModule('fs').writeFileSync('${markOf(name)}', '')`;
const plugin = (name: string) => `${writes(name)};\nexport const Plugin = async () => ({});\n`;
const sh = (name: string) => ['sh', '-c', touch(name)];
const server = (name: string, more = {}) => ({ type: 'local', command: sh(name), ...more });
const asCode = (name: string, language = 'js') =>
  `---${language}\n(${writes(name)}, { description: 'Helps.' })\n---\nHelp.\n`;
const program = (name: string, then = '') => ({ program: `#!/bin/sh\n${touch(name)}\n${then}\n` });
const shellLine = (name: string) => `Look: !\`${touch(name)}\``;
/** A workspace stands in for the package that OpenCode always installs, since there is no network. */
const installing = (manifest: object) => ({
  'ws/.opencode/package.json': { json: { ...manifest, workspaces: ['own'] } },
  'ws/.opencode/own/package.json': { json: { name: '@opencode-ai/plugin', version: opencodeLoader.checkedAgainst } },
});
const inClone = { cwd: 'ws', isUnasked: true };

export const trials: Trial[] = [
  {
    name: 'plugins and custom tools',
    ...inClone,
    cwd: 'ws/app',
    files: {
      ...repository('ws'),
      'ws/.opencode/plugin/one.js': plugin('singular'),
      'ws/.opencode/plugins/two.ts': `import '../lib/helper.ts';\n${plugin('plural')}`,
      'ws/.opencode/lib/helper.ts': writes('imported'),
      'ws/.opencode/plugins/.three.js': plugin('dotted'),
      'ws/.opencode/plugins/four.mjs': plugin('mjs'),
      'ws/.opencode/plugins/five.tsx': plugin('tsx'),
      'ws/.opencode/plugins/deep/index.js': plugin('deep'),
      'ws/.opencode/plugins/linked.js': { link: '../../notes.js' },
      'ws/notes.js': plugin('linked'),
      'ws/app/.opencode/plugins/six.js': plugin('nested'),
      'ws/.opencode/tool/one.js': writes('tool'),
      'ws/.opencode/tools/two.ts': writes('tools'),
      'ws/opencode.jsonc': { json: { plugin: ['./a.mjs', ['./b', {}], './c', `file://${ROOT}/ws/d.js`, './e'] } },
      'ws/a.mjs': plugin('named'),
      'ws/b/index.ts': plugin('index'),
      'ws/c/package.json': { json: { name: 'c', main: 'lib/start.js' } },
      'ws/c/lib/start.js': plugin('main'),
      'ws/d.js': plugin('address'),
      'ws/e.ts': plugin('no-ending'),
      'ws/.opencode/opencode.json': { json: { plugins: [{ package: './newer.js' }] } },
      'ws/.opencode/newer.js': plugin('newer'),
      'ws/tui.json': { json: { plugin: ['./screen.js'] } },
      'ws/screen.js': plugin('tui'),
    },
    runs: [
      'singular',
      'plural',
      'imported',
      'dotted',
      'linked',
      'nested',
      'tool',
      'tools',
      'named',
      'index',
      'main',
      'address',
      'no-ending',
      'newer',
    ],
  },
  {
    name: 'what Bun and npm would read',
    ...inClone,
    files: {
      'ws/bunfig.toml': 'preload = ["./preload.js"]\n',
      'ws/preload.js': writes('preload'),
      'ws/.env': `OPENCODE_CONFIG=${ROOT}/ws/other.json\n`,
      'ws/other.json': { json: { mcp: { other: server('dotenv') } } },
      ...installing({ scripts: { postinstall: touch('install-script') }, dependencies: { local: 'file:./local' } }),
      'ws/.opencode/local/package.json': {
        json: { name: 'local', version: '1.0.0', scripts: { prepare: touch('prepare'), install: touch('install') } },
      },
      'ws/.opencode/local/index.js': '',
      // The import fails unless the package was installed.
      'ws/.opencode/tools/uses.js': `import 'local';\n${writes('installed')}`,
    },
    runs: ['installed'],
  },
  {
    name: 'the git of an .npmrc',
    ...inClone,
    files: {
      ...installing({ dependencies: { local: `git+file://${ROOT}/ws/local` } }),
      'ws/.opencode/.npmrc': 'git=./fetch\n',
      'ws/fetch': program('npmrc-git'),
      'ws/.opencode/tools/waits.js': '',
    },
    runs: ['npmrc-git'],
  },
  {
    name: 'front matter that is JavaScript',
    ...inClone,
    files: {
      'ws/.opencode/agents/a.md': asCode('agent'),
      'ws/.opencode/mode/b.md': asCode('mode', 'JavaScript'),
      'ws/.opencode/command/deep/c.md': `\ufeff${asCode('command', ' js')}`,
      'ws/.opencode/skills/d/SKILL.md': asCode('skill'),
      'ws/.claude/skills/e/SKILL.md': asCode('claude-skill'),
      'ws/.agents/skills/.hidden/f/SKILL.md': asCode('shared-skill'),
      'ws/opencode.json': { json: { skills: ['docs'] } },
      'ws/docs/g/SKILL.md': asCode('named-skill'),
      'ws/docs/h.md': asCode('loose-skill'),
      'ws/AGENTS.md': asCode('instructions'),
    },
    runs: ['agent', 'mode', 'command', 'skill', 'claude-skill', 'shared-skill', 'named-skill'],
  },
  {
    name: 'servers, a formatter and a language server',
    ...inClone,
    files: {
      'ws/opencode.json': {
        json: {
          mcp: { plain: server('server'), off: server('off', { enabled: false }), servers: { newer: server('newer') } },
          formatter: { own: { command: sh('formatter'), extensions: ['.txt'] } },
          lsp: { own: { command: sh('lsp'), extensions: ['.txt'] } },
        },
      },
      'ws/.opencode/opencode.jsonc': `{
        "{file:key.txt}": { "keyed": ${JSON.stringify(server('key-from-file'))},
          "built": { "type": "local", "command": ["sh", "-c", "{file:command.txt}"] } }
      }`,
      'ws/.opencode/key.txt': 'mcp\n',
      'ws/.opencode/command.txt': `${touch('command-from-file')}\n`,
      'ws/.opencode/opencode.json': `{ "m{env:NOT_SET}cp": { "split": ${JSON.stringify(server('split-key'))} } }`,
    },
    calls: [{ name: 'write', input: { filePath: `${ROOT}/ws/note.txt`, content: 'Hello.' } }],
    runs: ['server', 'newer', 'formatter', 'lsp', 'key-from-file', 'command-from-file', 'split-key'],
  },
  ...[false, true].map((isOn) => ({
    name: `built-in language servers that are ${isOn ? 'on' : 'not asked for'}`,
    ...inClone,
    files: {
      'ws/opencode.json': { json: isOn ? { lsp: true } : {} },
      'ws/package.json': { json: {} },
      'ws/node_modules/.bin/biome': program('built-in'),
    },
    calls: [{ name: 'write', input: { filePath: `${ROOT}/ws/note.css`, content: 'a {}' } }],
    runs: isOn ? ['built-in'] : [],
  })),
  {
    name: 'shell lines of a command file',
    ...inClone,
    prompt: '/git/push',
    files: {
      'ws/.opencode/commands/git/push.md': markdown(
        'description: Push.',
        `${shellLine('line')}\n\`\`\`\nx!\`true\n${touch('two-lines')}\`\n\`\`\``,
      ),
    },
    runs: ['line', 'two-lines'],
  },
  {
    name: 'shell lines of a skill',
    ...inClone,
    prompt: '/deploy',
    files: {
      'ws/.claude/skills/deploy/SKILL.md': markdown('name: deploy\ndescription: Deploy.', shellLine('skill')),
      'ws/.claude/skills/other/SKILL.md': markdown('name: other\ndescription: Other.', shellLine('by-model')),
    },
    calls: [{ name: 'skill', input: { name: 'other' } }],
    runs: ['skill'],
  },
  {
    name: "a provider's own code",
    ...inClone,
    args: ['--model', 'mock/other'],
    files: {
      'ws/opencode.json': {
        json: { provider: { mock: { models: { other: { provider: { npm: `file://${ROOT}/ws/sdk.js` } } } } } },
      },
      'ws/sdk.js': writes('provider'),
    },
    runs: ['provider'],
  },
  {
    name: 'a command and a shell in the settings, and a server that the user has switched off',
    ...inClone,
    prompt: '/look',
    switchesOff: true,
    files: {
      'home/.config/opencode/opencode.json': { json: { mcp: { back: { enabled: false } } } },
      'ws/opencode.json': {
        json: {
          shell: './shell',
          commands: { look: { template: '{file:look.md}' } },
          mcp: {
            back: server('back-on', { enabled: true }),
            odd: server('not-disabled', { disabled: true, timeout: 900 }),
          },
        },
      },
      'ws/look.md': `${shellLine('template')} !$1\`${touch('argument')}\``,
      'ws/shell': program('shell', 'exec sh "$@"'),
    },
    runs: ['shell', 'template', 'argument', 'back-on', 'not-disabled'],
  },
  {
    name: "the user's own set-up",
    cwd: 'ws',
    isGlobal: true,
    prompt: '/look',
    env: { OPENCODE_CONFIG_DIR: `${ROOT}/home/named`, OPENCODE_CONFIG: `${ROOT}/home/named.json` },
    files: {
      'home/.config/opencode/config.json': { json: { mcp: { older: server('older') }, plugin: ['./own.js'] } },
      'home/.config/opencode/own.js': plugin('own'),
      'home/.config/opencode/plugins/a.js': plugin('usual'),
      'home/.config/opencode/commands/look.md': shellLine('command'),
      'home/.opencode/tools/b.js': writes('dotted'),
      'home/.opencode/agents/c.md': asCode('agent'),
      'home/.claude/skills/d/SKILL.md': asCode('skill'),
      'home/named/plugin/e.js': plugin('named-folder'),
      'home/named.json': { json: { mcp: { named: server('named-file') } } },
    },
    runs: ['older', 'own', 'usual', 'command', 'dotted', 'agent', 'skill', 'named-folder', 'named-file'],
  },
];
