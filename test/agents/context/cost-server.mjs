// This MCP server has as many tools as its first argument says, with schemas such as the usual SDKs write. Further
// arguments add `resources`, or make it `wordy`.
import { serve } from '../serve.mjs';

const [count, ...options] = process.argv.slice(2);
const VERBS = ['list', 'get', 'create', 'update', 'delete', 'search'];
const THINGS = ['issue', 'comment', 'label', 'milestone', 'branch', 'release', 'review', 'project', 'team', 'webhook'];
const repeated = (text) => text.repeat(options.includes('wordy') ? 40 : 1).trim();

function toolAt(index) {
  const [verb, thing] = [VERBS[index % VERBS.length], THINGS[Math.floor(index / VERBS.length) % THINGS.length]];
  const properties = {
    owner: { type: 'string', description: 'The account that owns the repository.' },
    number: { type: 'integer', minimum: 1, description: `The number of the ${thing}.` },
    state: { type: 'string', enum: ['open', 'closed', 'all'], default: 'open' },
    labels: { type: 'array', items: { type: 'string' }, description: 'Only those with all of these labels.' },
    page: { type: 'object', properties: { size: { type: 'number', maximum: 100 }, after: { type: 'string' } } },
    assignee: { anyOf: [{ type: 'string' }, { type: 'null' }], title: 'Assignee', description: 'A login, or null.' },
  };
  return {
    name: `${verb}_${thing}${index < 60 ? '' : `_${index}`}`,
    description: repeated(`Use this to ${verb} a ${thing} in the tracker. It answers with JSON, newest first.\n`),
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(Object.entries(properties).slice(0, 2 + (index % 5))),
      required: ['owner'],
      additionalProperties: false,
      $schema: 'http://json-schema.org/draft-07/schema#',
    },
  };
}

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, ...(options.includes('resources') && { resources: {} }) },
    serverInfo: { name: 'tracker', version: '1.0.0' },
    instructions: repeated(
      'These tools reach the issue tracker. Search before you create anything, and link what you find.\n',
    ),
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools: Array.from({ length: Number(count) }, (_, index) => toolAt(index)) }),
  'resources/list': () => ({ resources: [{ uri: 'tracker://guide', name: 'guide' }] }),
};

await serve(RESULTS);
