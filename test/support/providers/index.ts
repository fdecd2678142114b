import path from 'node:path';
import { recordingServer } from '../http.ts';
import { config } from '../resolution.ts';
import { GLOBAL } from '../samples.ts';
import { scratchHost, scratchWorld } from '../scratch.ts';
import { PROJECT_ROOT } from '../world.ts';
import { proofOf, STRICT } from './rules.ts';

/** This count is not Dotdeck's estimate: four ASCII characters make a token, and any other character one. */
export function tokensIn({ system, tools, turns }) {
  const text = system + JSON.stringify(tools) + turns.map((turn) => turn.text).join('');
  const others = text.replace(/[ -~\n\t]/g, '').length;
  return Math.ceil((text.length - others) / 4) + others;
}

export const json = (response, status, body, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** Each server's tools are given as `listed.mjs` takes them. */
export function listedServers(toolsByServer) {
  const script = path.join(PROJECT_ROOT, 'test/fixtures/servers/listed.mjs');
  const entries = Object.entries(toolsByServer).map(([id, tools]) => [
    id,
    { command: process.execPath, args: [script, JSON.stringify(tools)] },
  ]);
  return { [`${GLOBAL}/mcp.json`]: { json: { mcpServers: Object.fromEntries(entries) } } };
}

/** The session talks to the provider at this address. `settings` are further lines under `[agent]`. */
export async function chatWith(
  provider,
  url,
  { model = 'm', parameters = [], settings = [], files = {}, env = {} } = {},
) {
  const written = [`base_url = "${url}"`, ...parameters].map((line) => `parameters.${line}`);
  const world = scratchWorld({
    ...config('[agent]', `provider = "${provider}"`, `model = "${model}"`, ...written, ...settings),
    ...files,
  });
  const host = scratchHost(world, { env });
  const chats = await host.open().chats();
  const { id } = await chats.create({});
  const chat = chats.chat(id);
  const textsOf = (wanted) => chat.items().flatMap(({ type, text }) => (type === wanted ? text : []));
  return {
    ...{ world, host, chats, chat, id },
    send: async (text = 'Go.', options = {}) => (await chat.send(text, options)).result,
    notices: () => textsOf('notice'),
    summaries: () => textsOf('summary'),
  };
}

/**
 * The session's provider refuses what the real one would. It gives `replies` in turn, and then "Noted.". Each is `{
 * text }`, `{ calls: [[name, input]] }` or `{ status, message }`. `described` changes what a local server says of its
 * model.
 */
export async function strictChat(name, { window = 131_072, rules = [], described = {}, ...options } = {}) {
  const strict = STRICT[name];
  const state = { window, isLoaded: true, ...described };
  const [replies, requests, refusals] = [[], [], []];
  let serial = 0;

  function describe(url) {
    const { capabilities = ['completion', 'tools', 'vision'], parameters, isLoaded } = state;
    if (url === '/api/show') return { model_info: { 'llama.context_length': state.window }, capabilities, parameters };
    const loaded_instances = isLoaded ? [{ id: 'm', config: { context_length: state.window } }] : [];
    const model = { type: 'llm', key: 'm', loaded_instances, max_context_length: 262_144 };
    const embedding = { type: 'embedding', key: 'e', loaded_instances: [{ id: 'e', config: { context_length: 512 } }] };
    return { models: [embedding, { ...model, capabilities: { vision: capabilities.includes('vision') } }] };
  }

  const { url } = await recordingServer(({ url, body: text }, response) => {
    if (url === '/api/show' || url === '/api/v1/models') return json(response, 200, describe(url));
    if (!strict.format.path.test(url)) return json(response, 404, strict.error(`Unknown path ${url}`));
    state.isLoaded = true;
    const body = JSON.parse(text);
    const request = strict.format.read(body);
    const tokens = tokensIn(request);
    const limit = name === 'ollama' ? Math.min(state.window, body.options.num_ctx ?? 4096) : state.window;
    // Ollama cuts a long request unless it is told not to, and LM Studio may do so too.
    const cuts = state.cuts || (name === 'ollama' && body.truncate !== false);
    requests.push({ ...request, body, tokens, isCut: cuts && tokens > limit });
    const broken = [...strict.rules, ...rules].map((rule) => rule(request, body)).find(Boolean);
    const refusal = broken || (tokens > limit && !cuts && strict.full);
    if (refusal) refusals.push(refusal);
    if (refusal) return json(response, 400, strict.error(refusal));

    const isSummary = request.system.startsWith('Summarize');
    const reply = isSummary ? (state.summary ?? { text: 'They talked.' }) : (replies.shift() ?? { text: 'Noted.' });
    if (reply.status) return json(response, reply.status, strict.error(reply.message), reply.headers);
    serial += 1;
    const calls = (reply.calls ?? []).map(([name, input], index) => ({ id: `call_${serial}_${index}`, name, input }));
    const thought = strict.thinks ? `Thought ${serial}.` : undefined;
    const whole = { text: '', thought, proof: proofOf(request), serial, ...reply, calls };
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(strict.format.write(whole, reply.tokens ?? tokens));
  });
  const parameters = [...strict.parameters, ...(options.parameters ?? [])];
  const session = await chatWith(strict.provider, `${url}/v1`, { model: strict.model, ...options, parameters });
  return { ...session, url, state, replies, requests, refusals };
}
