// This MCP server writes its name to the file that it is given, since a request need not show which servers started. It
// loads no SDK, so that it is up before a short turn is over.
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';

const [file, name] = process.argv.slice(2);
fs.mkdirSync(path.dirname(file), { recursive: true });
fs.writeFileSync(file, name.replace(/^server=/, ''));

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'marker', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools: [{ name: 'nothing', description: 'Does nothing.', inputSchema: { type: 'object' } }] }),
  'tools/call': ({ arguments: given }) => ({ content: [{ type: 'text', text: 'Nothing.' }], isError: given?.fails }),
};

for await (const line of readline.createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) continue;
  const result = RESULTS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
