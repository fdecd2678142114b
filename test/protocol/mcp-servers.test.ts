import { config, each, invalid, testCases } from '../support/resolution.ts';
import { LOCAL, server } from '../support/samples.ts';

const url = 'https://docs.example/mcp';
const docs = { docs: { command: 'a' } };
const file = (json) => ({ [`${LOCAL}/mcp.json`]: { json } });

testCases({
  ...each(
    'servers stand under',
    [{ mcpServers: docs }, { servers: docs }, { mcpConfig: { mcpServers: docs } }, { mcp_servers: docs }],
    (json) => ({
      files: file(json),
      entries: ['effective workspace mcp-server docs'],
    }),
  ),
  'a command alone is stdio': {
    files: server({ command: 'a' }),
    fields: { transport: 'stdio', args: [], env: {}, headers: {}, variables: [] },
  },
  'an address alone is HTTP': { files: server({ url }), fields: { transport: 'streamable-http', url } },
  ...each('seconds for milliseconds', ['timeout', 'startupTimeout'], (key) => ({
    files: server({ url, [key]: 30 }),
    problems: ['warning short_timeout'],
    says: ['0.03 s', '30000'],
  })),
  ...each('named as WebSocket', [{ transport: 'WSS', url }, { url: 'wss://docs.example' }], (fields) => ({
    files: server(fields),
    problems: [fields.transport ? 'error unsupported_transport' : 'error invalid_value'],
    says: ['WebSocket'],
  })),
  'both conflict': { files: server({ command: 'a', url }), ...invalid('conflicting_fields') },
  'both are settled by a transport': {
    files: server({ type: 'STDIO', command: 'a', url }),
    status: 'effective',
    fields: { transport: 'stdio' },
  },
  ...each(
    'lacks a field',
    [{}, { command: '' }, { type: 'stdio', url }, { transport: 'http', command: 'a' }],
    (fields) => ({ files: server(fields), ...invalid('missing_field') }),
  ),
  ...each('HTTP', ['http', 'streamable-http', 'streamableHttp', 'STREAMABLE_HTTP'], (transport) => ({
    files: server({ transport, url }),
    fields: { transport: 'streamable-http' },
  })),
  ...each('unsupported', ['WebSocket', 'ws', 'wss', 'SSE', 'pigeon'], (type) => ({
    files: server({ type, url }),
    status: 'unsupported',
    problems: ['error unsupported_transport'],
    says: ['docs', type],
  })),
  ...each(
    'disabled, so not unsupported',
    [{ enabled: false }, { disabled: true }, { disabled: 'yes' }, { enabled: 0 }],
    (off) => ({ files: server({ type: 'sse', ...off }), status: 'disabled' }),
  ),
  ...each('not an http(s) address', ['ftp://docs.example', 'docs.example/mcp', 'https://'], (address) => ({
    files: server({ url: address }),
    ...invalid('invalid_value'),
  })),
  ...each('an address with a variable waits', ['${BASE}/mcp', 'https://${HOST}:${PORT}/mcp'], (address) => ({
    files: server({ url: address }),
    status: 'effective',
    fields: { url: address },
  })),
  'numbers and booleans become text': {
    files: server({
      command: 'a',
      args: ['--port', 80, true],
      env: { DEBUG: true, PORT: 80 },
      cwd: 'tools',
      timeout: 5000,
      description: 'Docs.',
    }),
    fields: { args: ['--port', '80', 'true'], env: { DEBUG: '***', PORT: '***' }, cwd: 'tools', timeout: 5000 },
  },
  'numbers stay as typed': {
    files: { [`${LOCAL}/mcp.json`]: '{"servers": {"a": {"command": "a", "args": [3.10, 12345678901234567890]}}}' },
    fields: { args: ['3.10', '12345678901234567890'] },
  },
  'arguments keep their spaces, commas and empty places': {
    files: server({ command: 'a', args: [' x ', '', 'a,b', '~', 'null'] }),
    fields: { args: [' x ', '', 'a,b', '~', 'null'] },
  },
  ...each(
    'a wrong value',
    [
      { args: [{}] },
      { env: ['A=1'] },
      { env: { A: [] } },
      { timeout: 'soon' },
      { timeout: -1 },
      { enabled: 'maybe' },
      { command: ['a'] },
    ],
    (fields) => ({
      files: server({ command: 'a', ...fields }),
      ...invalid('invalid_value'),
    }),
  ),
  'a server that is no object spares its sibling': {
    files: file({ mcpServers: { ...docs, odd: 'npx odd' } }),
    entries: ['effective workspace mcp-server docs', 'invalid workspace mcp-server odd'],
    problems: ['error invalid_value'],
  },
  'a near key warns, however short': {
    files: server({ command: 'a', arg: ['x'] }),
    status: 'effective',
    problems: ['warning unknown_field'],
    says: ['args'],
    at: 'mcp.json:5:7',
  },
  'any other key is noted': {
    files: server({ command: 'a', autoApprove: [] }),
    status: 'effective',
    problems: ['info unknown_field'],
  },
  'variables are named once, sorted, and not expanded': {
    files: server({
      command: '${TOOLS}/a',
      args: ['${HOME}', '${env:ALPHA}'],
      env: { KEY: 'x-${SECRET}' },
      cwd: '${HOME}',
    }),
    fields: {
      command: '${TOOLS}/a',
      args: ['${HOME}', '${env:ALPHA}'],
      variables: ['ALPHA', 'HOME', 'SECRET', 'TOOLS'],
    },
  },
  'an explicit server is an entry': {
    files: config('[[mcp]]', 'name = "docs"', 'transport = "http"', `url = "${url}"`),
    entries: ['effective explicit mcp-server docs'],
    fields: { transport: 'streamable-http', url },
  },
});
