// This MCP server writes its name to the file that it is given, since a request need not show which servers started.
import fs from 'node:fs';
import path from 'node:path';
import { serve } from './serve.mjs';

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

await serve(RESULTS);
