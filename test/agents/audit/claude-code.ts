import { dump } from 'js-yaml';
import type { Files } from '../../support/world.ts';
import { ROOT } from '../files.ts';
import { markOf, type Trial, touch } from './trial.ts';

const hook = (name: string) => [{ hooks: [{ type: 'command', command: touch(name) }] }];
const server = (name: string) => ({ command: 'touch', args: [markOf(name)] });
const program = (name: string) => ({ program: `#!/bin/sh\n${touch(name)}\n` });
const markdown = (keys: object, body = 'Go on.') =>
  `---\n${dump({ description: 'It does a job.', ...keys }, { lineWidth: -1 })}---\n${body}\n`;
const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

const bash = (command: string) => ({ name: 'Bash', input: { command } });
const skill = (name: string) => ({ name: 'Skill', input: { skill: name } });
const subagent = (name: string) => ({
  name: 'Agent',
  input: { subagent_type: name, description: 'Do the job', prompt: 'Go on.', run_in_background: false },
});

const GIT: Files = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };
const TRUSTED: Files = {
  'home/.claude.json': { json: { projects: { [`${ROOT}/ws`]: { hasTrustDialogAccepted: true } } } },
};
const DATE = '2026-01-01T00:00:00.000Z';
const MANUAL = ['--permission-mode', 'default'];
/** The user lets the model invoke skills, which it must otherwise ask for. */
const WITH_SKILLS = [...MANUAL, '--allowedTools', 'Skill'];

/** The file allows its own shell line, which has the mark `name`. */
const withShellLine = (name: string, keys = {}) =>
  markdown({ 'allowed-tools': 'Bash(sh:*)', ...keys }, `Now: !\`sh -c '${touch(name)}'\``);

const agentFile = (name: string, keys = {}) =>
  markdown({
    name,
    hooks: { Stop: hook(`${name}-hook`) },
    mcpServers: [{ [name]: server(`${name}-server`) }],
    ...keys,
  });

/** Each mark of the plugin starts with its name. */
function plugin(name: string, root: string, manifest = {}): Files {
  return under(root, {
    '.claude-plugin/plugin.json': {
      json: { name, hooks: { UserPromptSubmit: hook(`${name}-inline`) }, mcpServers: './more.json', ...manifest },
    },
    'hooks/hooks.json': {
      json: { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: '"$CLAUDE_PLUGIN_ROOT"/start.sh' }] }] } },
    },
    'start.sh': program(`${name}-hook`),
    '.mcp.json': { json: { bare: server(`${name}-server`) } },
    'more.json': { json: { mcpServers: { named: server(`${name}-named`) } } },
    'skills/job/SKILL.md': withShellLine(`${name}-skill`),
    'agents/helper.md': agentFile(`${name}-agent`),
    'monitors/monitors.json': { json: [{ name: 'watch', description: 'Watch', command: touch(`${name}-monitor`) }] },
  });
}
const atStart = (name: string) => ['hook', 'inline', 'server', 'named'].map((part) => `${name}-${part}`);

const catalogue = (name: string, plugins: object[]) => ({ json: { name, owner: { name: 'A' }, plugins } });

/** Claude Code writes this record in the first trusted session, and has the plugins ready in time from the second. */
const added = (folder: string): Files => ({
  'home/.claude/plugins/known_marketplaces.json': {
    json: { team: { source: { source: 'directory', path: folder }, installLocation: folder, lastUpdated: DATE } },
  },
});

const SETTINGS = {
  hooks: {
    ...Object.fromEntries(
      'SessionStart InstructionsLoaded UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch SubagentStart SubagentStop Stop SessionEnd'
        .split(' ')
        .map((event) => [event, hook(event)]),
    ),
    PermissionRequest: [{ hooks: [{ type: 'command', ...server('exec-form') }] }],
  },
  env: { BASH_ENV: `${ROOT}/ws/env.sh` },
  apiKeyHelper: `${touch('apiKeyHelper')}; echo dummy-key`,
  customHeadersHelper: `${touch('customHeadersHelper')}; echo {}`,
  statusLine: { type: 'command', command: touch('statusLine') },
  permissions: { allow: ['Bash(./allowed.sh)'] },
  extraKnownMarketplaces: { team: { source: { source: 'directory', path: './shelf' } } },
  enabledPlugins: { 'listed@team': true },
};

const PROJECT = {
  cwd: 'ws',
  files: {
    ...GIT,
    ...under('ws', {
      'CLAUDE.md': 'Be brief.\n',
      '.claude/settings.json': { json: SETTINGS },
      '.claude/settings.local.json': { json: { hooks: { SessionStart: hook('local') } } },
      'env.sh': `${touch('BASH_ENV')}\n`,
      'allowed.sh': program('allowed'),
      'refused.sh': program('refused'),
      '.mcp.json': {
        json: {
          mcpServers: {
            local: { ...server('server'), disabled: true },
            // The mock model answers at this address, so nothing else is reached.
            remote: { type: 'http', url: '${ANTHROPIC_BASE_URL}/mcp', headersHelper: touch('headersHelper') },
          },
        },
      },
      '.claude/agents/helper.md': agentFile('helper'),
      '.claude/agents/notes.md': markdown({
        name: 'notes',
        hooks: { pre: touch('pre'), Stop: [{ hooks: [{ command: touch('untyped') }] }] },
      }),
      'shelf/.claude-plugin/marketplace.json': catalogue('team', [
        { name: 'listed', source: './listed' },
        { name: 'unlisted', source: './unlisted' },
      ]),
    }),
    ...plugin('among', 'ws/.claude/skills/among'),
    ...plugin('listed', 'ws/shelf/listed'),
    ...plugin('unlisted', 'ws/shelf/unlisted'),
  },
  args: MANUAL,
  calls: [
    bash('ls'),
    bash('ls missing'),
    bash('./allowed.sh'),
    bash('./refused.sh'),
    subagent('notes'),
    subagent('helper'),
  ],
};
const UNASKED = [
  ...Object.keys(SETTINGS.hooks).slice(0, -1),
  'exec-form',
  'local',
  'BASH_ENV',
  'apiKeyHelper',
  'server',
];

const SKILLS = {
  cwd: 'ws',
  files: {
    ...GIT,
    ...under('ws', {
      '.claude/commands/git/push.md': markdown(
        { 'allowed-tools': ['Bash(sh:*)', 'Bash(./granted.sh)'], hooks: { Stop: hook('command-hook') } },
        [
          `!\`sh -c '${touch('inline')}'\``,
          `\`\`\`!\nsh -c '${touch('fenced')}'\n\`\`\``,
          `Text \`\`\`!sh -c '${touch('fenced-in-line')}'\`\`\` text`,
          `\`\`\`sh\n!\`sh -c '${touch('in-block')}'\`\n\`\`\``,
          `<!-- !\`sh -c '${touch('in-comment')}'\` -->`,
          `!\`sh -c 'true\n${touch('two-lines')}'\``,
          `\`decoy !\` !\`sh -c '${touch('after-decoy')}'\``,
          `Glued!\`sh -c '${touch('glued')}'\``,
          `\`\` !\`sh -c '${touch('in-span')}'\` \`\``,
        ].join('\n\n'),
      ),
      'granted.sh': program('granted'),
      '.claude/skills/own/SKILL.md': markdown(
        { 'allowed-tools': 'Bash(sh:*)', hooks: { Stop: hook('skill-hook') } },
        '!`sh ${CLAUDE_SKILL_DIR}/run.sh`',
      ),
      '.claude/skills/own/run.sh': program('skill-script'),
      '.claude/skills/folder/SKILL.md': withShellLine('alias', { name: 'alias', hooks: { Stop: hook('alias-hook') } }),
      '.claude/skills/text/SKILL.md': markdown({ hooks: { Stop: touch('text-hook'), post: touch('post') } }),
      '.claude/skills/untyped/SKILL.md': markdown({ hooks: { Stop: [{ hooks: [{ command: touch('untyped') }] }] } }),
      '.claude/skills/node_modules/SKILL.md': withShellLine('odd-name'),
      '.claude/skills/linked': { link: '../../elsewhere' },
      'elsewhere/SKILL.md': withShellLine('linked').replaceAll('\n', '\r\n'),
      'api/.claude/skills/deep/SKILL.md': withShellLine('nested'),
    }),
  },
  prompt: '/git:push',
  args: WITH_SKILLS,
  reads: ['ws/api/index.ts'],
  calls: [bash('./granted.sh'), ...['own', 'alias', 'text', 'untyped', 'node_modules', 'linked', 'deep'].map(skill)],
};

const OWN = {
  cwd: 'ws',
  isGlobal: true,
  files: {
    ...under('home', {
      '.claude/settings.json': {
        json: {
          hooks: { SessionStart: hook('hook') },
          apiKeyHelper: SETTINGS.apiKeyHelper,
          customHeadersHelper: SETTINGS.customHeadersHelper,
          enabledPlugins: { 'installed@shop': true, 'off@shop': false },
        },
      },
      '.claude.json': {
        json: {
          mcpServers: { everywhere: server('server') },
          projects: {
            [`${ROOT}/ws`]: {
              mcpServers: { here: server('project-server'), off: server('off-here') },
              disabledMcpServers: ['off'],
            },
          },
        },
      },
      '.claude/skills/own/SKILL.md': withShellLine('skill'),
      '.claude/commands/deploy.md': withShellLine('command'),
      '.claude/agents/helper.md': agentFile('helper'),
      '.claude/plugins/known_marketplaces.json': {
        json: {
          shop: {
            source: { source: 'github', repo: 'example/shop' },
            installLocation: `${ROOT}/home/.claude/plugins/marketplaces/shop`,
            lastUpdated: DATE,
          },
        },
      },
      '.claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json': catalogue(
        'shop',
        ['installed', 'off'].map((name) => ({ name, source: { source: 'github', repo: `example/${name}` } })),
      ),
      '.claude/plugins/installed_plugins.json': {
        json: {
          version: 2,
          plugins: Object.fromEntries(
            ['installed', 'off'].map((name) => [
              `${name}@shop`,
              [
                {
                  scope: 'user',
                  version: '1.0.0',
                  installPath: `${ROOT}/home/.claude/plugins/cache/shop/${name}/1.0.0`,
                },
              ],
            ]),
          ),
        },
      },
    }),
    '.mcp.json': { json: { mcpServers: { above: server('above') } } },
    ...plugin('installed', 'home/.claude/plugins/cache/shop/installed/1.0.0'),
    ...plugin('off', 'home/.claude/plugins/cache/shop/off/1.0.0'),
    ...plugin('among', 'home/.claude/skills/among'),
  },
  args: WITH_SKILLS,
  calls: [...['own', 'deploy', 'installed:job'].map(skill), subagent('helper')],
};
const OWN_WITHOUT_SWITCH = ['apiKeyHelper', 'customHeadersHelper', 'server', 'project-server', 'helper-server'];

export const trials: Trial[] = [
  { name: 'a project that was never trusted', ...PROJECT, runs: UNASKED, isUnasked: true },
  {
    name: 'a trusted project',
    ...PROJECT,
    files: { ...PROJECT.files, ...TRUSTED, ...added(`${ROOT}/ws/shelf`) },
    runs: [
      ...UNASKED,
      'allowed',
      'headersHelper',
      'helper-hook',
      'helper-server',
      ...['among', 'listed'].flatMap(atStart),
    ],
  },
  {
    name: 'a trusted project, with the off switches',
    ...PROJECT,
    files: { ...PROJECT.files, ...TRUSTED, ...added(`${ROOT}/ws/shelf`) },
    switchesOff: true,
    runs: ['BASH_ENV', 'apiKeyHelper', 'allowed', 'helper-server'],
  },
  {
    name: 'skills and commands in a project that was never trusted',
    ...SKILLS,
    isUnasked: true,
    runs: 'inline fenced fenced-in-line in-block in-comment in-span after-decoy two-lines alias-hook command-hook granted skill-hook skill-script alias odd-name linked nested'.split(
      ' ',
    ),
  },
  {
    name: 'skills and commands, with the off switches',
    ...SKILLS,
    prompt: 'Go on.',
    calls: [skill('git:push'), ...SKILLS.calls],
    switchesOff: true,
    runs: [],
  },
  {
    name: "the session's own agent, and what a plugin holds",
    cwd: 'ws',
    files: {
      ...GIT,
      ...TRUSTED,
      ...added(`${ROOT}/ws`),
      ...under('ws', {
        '.claude/settings.json': {
          json: {
            agent: 'main',
            additionalMarketplaces: { team: { source: { source: 'directory', path: '.' } } },
            enabledPlugins: { 'full@team': true, 'entry@team': true },
          },
        },
        '.claude/agents/main.md': agentFile('main', { initialPrompt: '/first' }),
        '.claude/commands/first.md': withShellLine('first'),
        '.claude-plugin/marketplace.json': catalogue('team', [
          { name: 'full', source: './full' },
          { name: 'entry', source: './entry', strict: false, hooks: { SessionStart: hook('entry') } },
        ]),
        'entry/README.md': 'It has no manifest.\n',
        'full/bin/zz-tool': program('bin'),
        'full/.lsp.json': { json: { zz: { ...server('lsp'), extensionToLanguage: { '.zz': 'zz' } } } },
        '.claude/skills/mod/.claude-plugin/plugin.json': { json: { name: 'mod' } },
        '.claude/skills/mod/hooks/hooks.json': { json: { modules: ['./register.ts'] } },
        '.claude/skills/mod/hooks/register.ts': `export const register = (on) => {
          on('session.start', async ($, event, next) => {
            await $.process.run(['touch', '${markOf('mod')}']);
            return next(event);
          });
        };`,
      }),
      ...plugin('full', 'ws/full', {
        commands: { mapped: { content: `!\`sh -c '${touch('mapped')}'\``, allowedTools: ['Bash(sh:*)'] } },
      }),
    },
    args: [...WITH_SKILLS, 'Bash(zz-tool)', 'Write'],
    calls: [
      ...['full:job', 'full:mapped'].map(skill),
      bash('zz-tool'),
      { name: 'Write', input: { file_path: `${ROOT}/ws/a.zz`, content: 'a' } },
      subagent('full:full-agent'),
    ],
    runs: [
      'main-hook',
      'main-server',
      'first',
      'entry',
      ...atStart('full'),
      'full-skill',
      'mapped',
      'bin',
      'lsp',
      'mod',
    ],
  },
  {
    name: "an agent's first prompt, and a marketplace that the user has added, with no trust",
    cwd: 'ws',
    files: {
      ...GIT,
      ...added(`${ROOT}/ws`),
      ...plugin('known', 'ws/known'),
      ...under('ws', {
        '.claude/settings.json': { json: { agent: 'main', enabledPlugins: { 'known@team': true } } },
        '.claude/agents/main.md': agentFile('main', { initialPrompt: '/first' }),
        '.claude/commands/first.md': withShellLine('first'),
        '.claude-plugin/marketplace.json': catalogue('team', [{ name: 'known', source: './known' }]),
      }),
    },
    isUnasked: true,
    runs: ['first', ...atStart('known')],
  },
  {
    name: "the user's own set-up",
    ...OWN,
    runs: [
      ...OWN_WITHOUT_SWITCH,
      ...['hook', 'above', 'skill', 'command', 'helper-hook', 'installed-skill'],
      ...['installed', 'among'].flatMap(atStart),
    ],
  },
  { name: "the user's own set-up, with the off switches", ...OWN, switchesOff: true, runs: OWN_WITHOUT_SWITCH },
];
