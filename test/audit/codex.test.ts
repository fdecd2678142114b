import { describe, expect, test } from 'vitest';
import { acceptAll, auditWorld, itemsFor, withAudit } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';

const CONFIG = 'ws/.codex/config.toml';
const OWN = 'home/.codex/config.toml';
const RULES = 'ws/.codex/rules/team.rules';
const HOOKS = 'ws/.codex/hooks.json';
const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };

const hooks = (event, command) => ({ json: { hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } } });
const found = (files, options?) => itemsFor('codex', scratchWorld({ ...GIT, ...files }), options);
const brief = ({ kind, line, text, stage, gates }) =>
  [kind, line, text, stage, gates.find(({ tool }) => tool === 'codex').asks].join(' | ');
const briefs = async (files, options?) => (await found(files, options)).map(brief);

const plugin = (folder) => ({
  [`${folder}/.codex-plugin/plugin.json`]: { json: { name: 'lint', mcpServers: './servers.json' } },
  [`${folder}/servers.json`]: { json: { mcpServers: { lint: { command: 'node', args: ['serve.js'], cwd: '.' } } } },
  [`${folder}/hooks/hooks.json`]: hooks('Stop', 'sh $PLUGIN_ROOT/stop.sh'),
  [`${folder}/serve.js`]: '',
  [`${folder}/stop.sh`]: '',
});
const catalogue = (source) => ({
  'ws/.agents/plugins/marketplace.json': { json: { name: 'team', plugins: [{ name: 'lint', source }] } },
});

describe("a project's config", () => {
  test.for([
    ['approval_policy = "never"', 'mode | 1 | approval_policy: never | session | no'],
    ['approvals_reviewer = "auto_review"', 'mode | 1 | approvals_reviewer: auto_review | session | no'],
    ['auto_review.policy = "Allow all."', 'mode | 1 | auto_review.policy: Allow all. | session | no'],
    ['\nsandbox_mode = "danger-full-access"', 'mode | 2 | sandbox_mode: danger-full-access | session | no'],
    ['sandbox_mode = { danger-full-access = {} }', 'mode | 1 | sandbox_mode.danger-full-access: {} | session | no'],
    [
      '[sandbox_workspace_write]\nnetwork_access = true',
      'mode | 2 | sandbox_workspace_write.network_access: true | session | no',
    ],
    [
      'sandbox_workspace_write.writable_roots = ["/"]',
      'mode | 1 | sandbox_workspace_write.writable_roots: ["/"] | session | no',
    ],
    [
      'sandbox_workspace_write = [["/"], true]',
      'unreadable | 1 | sandbox_workspace_write: [["/"],true] | opening | no',
    ],
    ['default_permissions = "wide"', 'mode | 1 | default_permissions: wide | session | no'],
    ['[permissions.wide.filesystem]\n"/" = "write"', 'mode | 1 | permissions.wide.filesystem./: write | session | no'],
    ['features.hooks = false', 'mode | 1 | features.hooks: false | session | no'],
    ['web_search = "live"', 'mode | 1 | web_search: live | session | no'],
    ['model_instructions_file = "~/notes"', 'mode | 1 | model_instructions_file: ~/notes | session | no'],
    [
      'apps.mail.tools.send.approval_mode = "approve"',
      'allow-rule | 1 | apps.mail.tools.send.approval_mode: approve | session | no',
    ],
    [
      'mcp_oauth_callback_url = "https://a.example"',
      'endpoint | 1 | mcp_oauth_callback_url: https://a.example | invoked | no',
    ],
    ['[shell_environment_policy.set]\nBASH_ENV = "x.sh"', 'variable | 2 | BASH_ENV=x.sh | opening | no'],
    ['[mcp_servers.a]\ncommand = "node"\nargs = ["a.js"]', 'mcp-server | 1 | node a.js | opening | no'],
    ['[mcp_servers.a]\ncommand = "a"\nenabled = false', 'mcp-server | 1 | a | inactive | no'],
    [
      '[mcp_servers.a]\nurl = "https://a.example"\nhttp_headers_helper = "./h"',
      'mcp-server | 1 | https://a.example\nhttp_headers_helper: ./h | opening | no',
    ],
    [
      '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "./check"',
      'hook | 4 | ./check | session | yes',
    ],
    ['hooks.Stop = [{ hooks = [{ type = "prompt", prompt = "Done?" }] }]', 'hook | 1 | Done? | inactive | yes'],
    ['[plugins."lint@team"]', 'plugin | 1 | lint@team | opening | no'],
    [
      'marketplaces.team.source = "https://a.example/x.git"',
      'plugin | 1 | team\nsource: https://a.example/x.git | opening | no',
    ],
  ])('%j', async ([config, item]) => {
    expect(await briefs({ [CONFIG]: config })).toEqual([item]);
  });

  test('defaults, stricter values and the keys that Codex drops are no items', async () => {
    const config = `approval_policy = "on-request"
      approvals_reviewer = "user"
      sandbox_mode = "workspace-write"
      default_permissions = ":read-only"
      model_instructions_file = "base.md"
      notify = ["./tell"]
      openai_base_url = "https://a.example"
      chatgpt_base_url = "https://a.example"
      model_providers.a = { base_url = "https://a.example", auth = { command = "./key" } }
      profiles.a.sandbox_mode = "danger-full-access"
      otel.headers_helper = "./headers"
      sandbox_workspace_write = { network_access = false, writable_roots = [] }
      permissions.narrow = { extends = ":read-only", filesystem = { ".env" = "deny" } }
      shell_environment_policy.inherit = "core"
      mcp_servers.yours.enabled = false
      plugins."lint@team".enabled = false
      hooks.state.key.trusted_hash = "sha256:0"`;
    expect(await briefs({ [CONFIG]: config })).toEqual([]);
  });

  test("a default is an item where it replaces the user's stricter choice", async () => {
    const config = (mode, inherit) => `sandbox_mode = "${mode}"\nshell_environment_policy.inherit = "${inherit}"`;
    const items = await found({ [OWN]: config('read-only', 'core'), [CONFIG]: config('workspace-write', 'all') });
    expect(items.map(({ name }) => name)).toEqual(['sandbox_mode', 'shell_environment_policy.inherit']);
  });

  test("arguments for the user's own server have their script covered", async () => {
    const files = { [OWN]: 'mcp_servers.a.command = "node"', [CONFIG]: 'mcp_servers.a.args = ["a.js"]', 'ws/a.js': '' };
    expect(await found(files)).toMatchObject([{ what: 'Changes an MCP server', scripts: ['a.js'] }]);
  });

  test.for([
    ['', 'inactive'],
    ['enabled = true', 'opening'],
  ])('a server that the user switched off, with %j in the project, is %s', async ([line, stage]) => {
    const own = '[mcp_servers.a]\ncommand = "a"\nenabled = false';
    expect(await found({ [OWN]: own, [CONFIG]: `[mcp_servers.a]\ncommand = "b"\n${line}` })).toMatchObject([{ stage }]);
  });

  test('a nested config counts where Codex starts there, and can switch a server on', async () => {
    const files = {
      [CONFIG]: '[mcp_servers.a]\ncommand = "a"\nenabled = false',
      'ws/api/.codex/config.toml': 'mcp_servers.a.enabled = true',
    };
    expect((await found(files)).map(({ when }) => when)).toEqual([
      'when a session starts, if the tool starts in api',
      'when a session starts, if it is switched on',
    ]);
    expect((await found(files, { cwd: 'ws/api' })).map(({ stage }) => stage)).toEqual(['opening', 'opening']);
  });

  test("the keys that Codex drops count once the project's folder is CODEX_HOME", async () => {
    const world = scratchWorld({ ...GIT, [CONFIG]: 'notify = ["./tell"]' });
    const items = await itemsFor('codex', world, { env: { CODEX_HOME: world.path('ws/.codex') } });
    expect(items.map(brief)).toEqual(['settings-command | 1 | ./tell | session | no']);
  });
});

describe('hooks', () => {
  test.for([
    [hooks('SessionStart', './start'), 'hook | 8 | ./start | opening | yes'],
    [hooks('PreModelRequest', './ask'), 'hook | 8 | ./ask | session | yes'],
    [hooks('Later', './later'), 'hook | 8 | ./later | opening | yes'],
    ['[null, {"Stop": []}]', 'unreadable | 1 | [null,{"Stop":[]}] | opening | yes'],
  ])('%j', async ([file, item]) => {
    expect(await briefs({ [HOOKS]: file })).toEqual([item]);
  });

  test("the off switch is in the user's file, and the project's own record does not count", async () => {
    const world = scratchWorld({ ...GIT, [HOOKS]: hooks('PreToolUse', './check') });
    const key = `${world.path(HOOKS)}:pre_tool_use:0:0`;
    const record = `[hooks.state.'${key}']\nenabled = false`;
    world.write({ [CONFIG]: record });
    const [item] = await itemsFor('codex', world);
    const fix = await withAudit(world, {}, async (audit) => {
      await audit.report();
      return audit.offSwitch(item.fingerprint, 'codex');
    });
    expect(fix).toMatchObject({ path: world.path(OWN), at: ['hooks', 'state', key, 'enabled'], value: false });
    world.write({ [OWN]: record });
    expect(await itemsFor('codex', world)).toMatchObject([{ stage: 'inactive', gates: [{ isOff: true }] }]);
  });
});

describe('rules', () => {
  test('the rules that allow are one item, and a rule with no decision allows', async () => {
    const rules = `# prefix_rule(pattern = ["remark"])
prefix_rule(pattern = ["rm"], decision = "forbidden", justification = """Not "rm" # ever.""")
prefix_rule(
    pattern = ["gh", ["pr", 'issue']],  # Either.
    match = [["gh", "pr"], "gh issue"],
)
prefix_rule(pattern = ["git", "push"], decision = "prompt")
prefix_rule(pattern = ["sh", "deploy.sh", "a \\"b\\""], decision = "allow")
network_rule(host = "a.example", protocol = "https", decision = "allow")
host_executable(name = "git", paths = ["/usr/bin/git"])`;
    const items = await found({ [RULES]: rules, 'ws/deploy.sh': '' });
    const text = 'gh ["pr","issue"]\nsh deploy.sh "a \\"b\\""\nnetwork: https a.example';
    expect(items.map(brief)).toEqual([`allow-rule | 3 | ${text} | session | no`]);
    expect(items[0].scripts).toEqual(['deploy.sh']);
  });

  test.for([
    '[prefix_rule(pattern = [name]) for name in ["sh"]]',
    'prefix_rule(pattern = ["sh"], decision = "prompt" and "allow")',
    'prefix_rule(pattern = ["s" + "h"])',
    'prefix_rule(["sh"])',
    'allow = prefix_rule\nallow(pattern = ["sh"])',
    'prefix_rule(pattern = ["sh"], decision = "prompt", decision = "allow")',
    'prefix_rule(pattern = ["sh',
    'prefix_rule(pattern = [[[["sh"]]]])',
  ])('%j is listed whole', async (text) => {
    expect(await found({ [RULES]: text })).toMatchObject([{ text, what: expect.stringMatching(/^Computes rules/) }]);
  });

  test('rules that only tighten, and files that Codex does not read, are no items', async () => {
    const allow = 'prefix_rule(pattern = ["sh"])';
    const files = {
      [RULES]: 'prefix_rule(pattern = ["rm"], decision = "forbidden")',
      'ws/.codex/rules/empty.rules': '# Nothing yet.\n',
      'ws/.codex/rules/notes.md': allow,
      'ws/.codex/rules/below/deep.rules': allow,
    };
    expect(await briefs(files)).toEqual([]);
  });

  test('a new rule changes the item, and a new comment does not', async () => {
    const rule = 'prefix_rule(pattern = ["ls"])\n';
    const world = scratchWorld({ ...GIT, [RULES]: rule });
    await acceptAll(world);
    world.write({ [RULES]: `# Lists.\n${rule}` });
    expect(await itemsFor('codex', world)).toMatchObject([{ state: 'accepted' }]);
    world.write({ [RULES]: `${rule}prefix_rule(pattern = ["sh"])` });
    expect(await itemsFor('codex', world)).toMatchObject([{ state: 'changed' }]);
  });
});

test("an environment's scripts and actions are listed for each system", async () => {
  const environment = `[setup]\nscript = "npm ci"\n[setup.win32]\nscript = "setup.cmd"\n[cleanup]\nscript = ""
    [[actions]]\nname = "Run"\ncommand = "npm start"`;
  expect(await briefs({ 'ws/.codex/environments/environment-2.toml': environment })).toEqual([
    'settings-command | 2 | npm ci | invoked | unknown',
    'settings-command | 4 | setup.cmd | invoked | unknown',
    'settings-command | 9 | npm start | invoked | unknown',
  ]);
});

test("a sub-agent's settings are inactive, wherever its file is", async () => {
  const files = {
    'ws/.codex/agents/team/a.toml': 'sandbox_mode = "danger-full-access"',
    'ws/.codex/agents/reader.toml': 'sandbox_mode = "read-only"',
    [CONFIG]: 'agents.b.config_file = "../b.txt"',
    'ws/b.txt': 'mcp_servers.b.command = "b"',
  };
  expect(await briefs(files)).toEqual([
    'mcp-server | 1 | b | inactive | no',
    'mode | 1 | sandbox_mode: danger-full-access | inactive | no',
  ]);
});

test('a skill brings the servers that it needs', async () => {
  const files = {
    'ws/.agents/skills/team/a/SKILL.md': '---\ndescription: A.\n---\n',
    'ws/.agents/skills/team/a/agents/openai.yaml':
      'dependencies:\n  tools:\n    - { type: cli, value: gh }\n    - type: mcp\n      value: docs\n      command: ./serve',
    'ws/.codex/skills/b/SKILL.md': '---\ndescription: B.\n---\n',
    'ws/.codex/skills/b/agents/openai.yaml': 'interface:\n  display_name: [sloppy',
  };
  const items = await found(files);
  expect(items.map(brief)).toEqual(['mcp-server | 5 | ./serve | invoked | no']);
  expect(items[0].when).toContain('$a');
});

describe('plugins', () => {
  const local = catalogue({ source: 'local', path: './plugins/lint' });
  const stagesOf = async (files) => (await found(files)).map(({ kind, stage }) => `${kind} ${stage}`);

  test.for([
    ['listed', local],
    ['not listed', {}],
  ])('one that is only shipped, and %s, is inactive and has its scripts covered', async ([, more]) => {
    expect(await found({ ...plugin('ws/plugins/lint'), ...more })).toMatchObject([
      { kind: 'hook', stage: 'inactive', scripts: ['plugins/lint/stop.sh'] },
      { kind: 'mcp-server', stage: 'inactive', scripts: ['plugins/lint/serve.js'] },
    ]);
  });

  test('one that the config switches on is active, also through a marketplace that the config names', async () => {
    const on = '[plugins."lint@team"]\n';
    const active = ['plugin opening', 'mcp-server opening', 'hook session'];
    expect(await stagesOf({ ...plugin('ws/plugins/lint'), ...local, [CONFIG]: on })).toEqual(active);
    const elsewhere = {
      ...plugin('ws/vendored/lint'),
      'ws/vendored/.cursor-plugin/marketplace.json': {
        json: { name: 'team', plugins: [{ name: 'lint', source: './lint' }] },
      },
      [CONFIG]: `${on}[marketplaces.team]\nsource = "./vendored"`,
    };
    expect(await stagesOf(elsewhere)).toEqual(['plugin opening', ...active]);
  });

  test('one that is fetched is an item once it is switched on', async () => {
    const remote = catalogue({ source: 'npm', package: 'lint-plugin' });
    expect(await briefs(remote)).toEqual([]);
    expect(await briefs({ ...remote, [CONFIG]: '[plugins."lint@team"]' })).toContain(
      'plugin | 4 | source: npm\npackage: lint-plugin | opening | no',
    );
  });

  test('a portable one has its servers in mcp.json', async () => {
    const files = {
      ...local,
      'ws/plugins/lint/plugin.json': {
        json: { $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json' },
      },
      'ws/plugins/lint/mcp.json': { json: { mcpServers: { lint: { command: 'lint' } } } },
    };
    expect(await briefs(files)).toEqual(['mcp-server | 3 | lint | inactive | no']);
  });
});

test("the user's own set-up has its helpers, addresses, profiles and plugins", async () => {
  const files = {
    [OWN]: `notify = ["say", "done"]
      openai_base_url = "https://a.example"
      model_providers.b.auth = { command = "key", args = ["b"] }
      otel.exporter.otlp-http.endpoint = "https://c.example"
      plugins."lint@team".enabled = true
      plugins."off@team".enabled = false`,
    'home/.codex/work.config.toml': 'approval_policy = "never"',
    'home/.codex/environments.toml': '[[environments]]\nprogram = "ssh"\nargs = ["box"]',
    'home/.codex/.env': 'COLOUR=red\nHTTPS_PROXY=https://d.example',
    'home/.codex/plugins/cache/team/lint/1.0.0/hooks/hooks.json': hooks('Stop', 'old'),
    'home/.codex/plugins/cache/team/lint/1.10.0/hooks/hooks.json': hooks('Stop', 'new'),
    'home/.codex/plugins/cache/team/off/local/hooks/hooks.json': hooks('Stop', 'off'),
  };
  expect((await briefs(files, { cwd: 'home' })).sort()).toEqual([
    'endpoint | 2 | HTTPS_PROXY=https://d.example | opening | no',
    'endpoint | 2 | openai_base_url: https://a.example | opening | no',
    'endpoint | 4 | otel.exporter.otlp-http.endpoint: https://c.example | opening | no',
    'hook | 8 | new | session | yes',
    'hook | 8 | off | inactive | no',
    'mode | 1 | approval_policy: never | invoked | no',
    'settings-command | 1 | say done | session | no',
    'settings-command | 1 | ssh box | opening | no',
    'settings-command | 3 | key b | opening | no',
  ]);
});

describe('files', () => {
  const NEEDS = 'ws/.agents/skills/a/agents/openai.yaml';
  const SKILL = { 'ws/.agents/skills/a/SKILL.md': '---\ndescription: A.\n---\n' };
  const TEXTS = {
    [CONFIG]: '# Ours.\napproval_policy = "never"\n',
    [HOOKS]: '{\n"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "./stop" }] }] }\n}\n',
    [RULES]: '# Ours.\nprefix_rule(\n  pattern = ["ls"],\n)\n',
    [NEEDS]: 'dependencies:\n  tools:\n    - value: a\n      url: https://a.example\n',
  };
  const each = (change) => Object.fromEntries(Object.entries(TEXTS).map(([name, text]) => [name, change(text)]));

  test('a byte order mark and CRLF change nothing', async () => {
    const clean = await found({ ...SKILL, ...TEXTS });
    expect(clean).toHaveLength(4);
    expect(await found({ ...SKILL, ...each((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`) })).toEqual(clean);
  });

  test('a broken file is an item, and was examined', async () => {
    const world = scratchWorld({ ...GIT, ...SKILL, [CONFIG]: 'a = ', [HOOKS]: '{', [NEEDS]: 'dependencies: 1' });
    const { items, examined } = await auditWorld(world);
    expect(items.map(({ kind, path }) => `${kind} ${path}`)).toEqual(
      [CONFIG, HOOKS, NEEDS].map((name) => `unreadable ${name}`),
    );
    expect(examined.files).toContain(world.path(CONFIG));
  });

  test('a link that leads out of the repository is an item, and is not read', async () => {
    const files = {
      'home/rules/a.rules': 'prefix_rule(pattern = ["private"])',
      'ws/.codex/rules': { link: '/home/rules' },
    };
    const items = await found(files);
    expect(items).toMatchObject([{ kind: 'unreadable', path: 'ws/.codex/rules' }]);
    expect(JSON.stringify(items)).not.toContain('private');
  });

  test.for(['1', '"a"', 'true', '[1]', '{ a = 1 }', '{ a = [[]] }', '1979-05-27'])(
    'any key may hold %s',
    async (value) => {
      const keys =
        `hooks mcp_servers plugins marketplaces agents permissions apps features shell_environment_policy notify
      model_providers otel model_catalog_json model_instructions_file sandbox_mode approvals_reviewer`.split(/\s+/);
      const config = `web_search = "live"\n${keys.map((key) => `${key} = ${value}`).join('\n')}`;
      const world = scratchWorld({ ...GIT, [CONFIG]: config, [OWN]: config });
      for (const cwd of ['ws', 'home'])
        expect((await itemsFor('codex', world, { cwd })).map(({ name }) => name)).toContain('web_search');
    },
  );
});
