import path from 'node:path';
import { scratchHost, scratchModel, scratchWorld } from './scratch.ts';
import { type Files, PROJECT_ROOT } from './world.ts';

export const EVERYTHING_SERVER = {
  command: process.execPath,
  args: [path.join(PROJECT_ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')],
};

/** The reply calls these tools, each given as `[name, input]`. */
export const calls = (...wanted) => ({
  finishReason: 'stop',
  toolCalls: wanted.map(([name, input]) => ({
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  })),
});
export const says = (content: string) => ({ content, finishReason: 'stop' });

export const systemOf = ({ messages }) =>
  messages
    .filter(({ role }) => role === 'system')
    .map(({ content }) => content)
    .join('\n');
export const toolsOf = ({ tools = [] }) => tools.map((tool) => tool.function.name);

/** The agent whose prompt holds `marker` gets the replies in turn. A reply may be a function of the request. */
export function script(model, replies, marker = '') {
  const left = [...replies];
  model.mock.on({ predicate: (request) => left.length > 0 && systemOf(request).includes(marker) }, (request) => {
    const reply = left.shift();
    return typeof reply === 'function' ? reply(request) : reply;
  });
}

/** The session is new, in a workspace with the mock as its model. `settings` follows the keys of `[agent]`. */
export async function startChat(files: Files = {}, { settings = '', env = {}, choice = {} } = {}) {
  const model = await scratchModel();
  const world = scratchWorld({ 'app/config.toml': model.config + settings, ...files });
  const host = scratchHost(world, { env });
  const workspace = host.open();
  const chats = await workspace.chats();
  const { id } = await chats.create(choice);
  const chat = chats.chat(id);
  return {
    ...{ model, world, host, workspace, chats, chat, id },
    send: async (text = 'Go.', options = {}) => (await chat.send(text, options)).result,
    requests: () => model.requests().map(({ body }) => body),
    /** Each call reads as `tool state`. */
    outcomes: () => chat.items().flatMap((item) => (item.type === 'tool' ? [`${item.tool} ${item.state}`] : [])),
  };
}
