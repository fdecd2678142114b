// These rules hold what each provider is documented or reported to refuse. A rule gives the refusal's words, or
// nothing.
import { createHash } from 'node:crypto';
import { anthropicMessages, chatCompletions, gemini, ollamaChat, responses } from './formats.ts';

/** The chat templates of Mistral and Gemma demand this order (sipeed/picoclaw#207, charmbracelet/crush#279). */
export function rolesAlternate({ turns }) {
  const mayFollow = { start: ['user'], user: ['assistant'], assistant: ['user'], tool: ['tool', 'assistant'] };
  const wrong = turns.findIndex(({ role }, index) => {
    const before = turns[index - 1];
    return !(before?.calls?.length ? ['tool'] : mayFollow[before?.role ?? 'start']).includes(role);
  });
  if (wrong !== -1) return `Conversation roles must alternate: unexpected '${turns[wrong].role}' at ${wrong}`;
  if (turns.at(-1).role === 'assistant') return 'Expected last role User or Tool but got assistant';
}

const nodesOf = (value) =>
  value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(nodesOf)] : [];

/** The rule follows anthropics/claude-code#5973, and OpenAI's `invalid_function_parameters`. */
export function schemasArePlain({ tools }) {
  for (const { name, schema } of tools) {
    const isOdd = schema.type !== 'object' || ['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((key) => key in schema);
    if (isOdd) return `Invalid schema for function '${name}': must be an object with no 'anyOf' at the top level.`;
    if (nodesOf(schema).some((node) => node.type === 'array' && (!node.items || Array.isArray(node.items))))
      return `Invalid schema for function '${name}': array schema missing items.`;
  }
}

export const atMostTools = (most) => (request) =>
  request.tools.length > most && `'tools' : maximum number of items is ${most}`;

/** The rule follows janhq/jan#8136. */
export const noReasoningContent = (_request, { messages }) =>
  messages.some((message) => 'reasoning_content' in message) && "property 'reasoning_content' is unsupported";

/** A signature is made of all that came before the answer. */
export function proofOf({ system, tools, turns }, length = turns.length) {
  return createHash('sha256')
    .update(JSON.stringify([system, tools, turns.slice(0, length)]))
    .digest('base64');
}

/** The rule follows "Thinking Binding Controls" in the docs of @ai-sdk/anthropic. */
const thinkingIsBound = (request) =>
  request.turns.some(({ proof }, index) => proof && proof !== proofOf(request, index)) &&
  'The block is bound to a different conversation';

const plainArgumentNames = ({ tools }) => {
  const index = tools.findIndex(({ schema }) =>
    Object.keys(schema.properties).some((key) => !/^[\w.-]{1,64}$/.test(key)),
  );
  return index !== -1 && `tools.${index}.custom.input_schema.properties: Property keys should match the pattern`;
};

const callsOfThisTurn = ({ turns }) =>
  turns.slice(turns.findLastIndex(({ role }) => role === 'user')).filter(({ calls }) => calls?.length);

/** The rule follows Gemini's "Thought signatures". */
const callsAreSigned = (request) =>
  callsOfThisTurn(request).some(({ proof }) => !proof) && 'Function call is missing a thought_signature';

/** The rule follows DeepSeek's "Thinking Mode". */
const callsKeepReasoning = ({ turns }) =>
  turns.some(({ calls, thought }) => calls?.length && !thought) &&
  'The `reasoning_content` in the thinking mode must be passed back to the API.';

/** The rule follows anomalyco/opencode#1680. */
const nineCharacterIds = ({ turns }) =>
  turns.flatMap(({ calls }) => calls ?? []).some((id) => !/^[A-Za-z0-9]{9}$/.test(id)) &&
  'Tool call id must be a-z, A-Z, 0-9, with a length of 9.';

const nested = (message) => ({ error: { message, type: 'invalid_request_error', code: null } });
const inReasoning = chatCompletions(({ thought }) => ({ reasoning: thought }));
const inDetails = (format) =>
  chatCompletions(({ thought, proof }) => ({
    reasoning: thought,
    reasoning_details: [{ type: 'reasoning.text', text: thought, signature: proof, format, index: 0 }],
  }));
const openRouter = {
  provider: 'openrouter',
  error: (message) => ({
    error: { message: 'Provider returned error', code: 400, metadata: { raw: JSON.stringify(nested(message)) } },
  }),
};
const OPENAI_FULL = "This model's maximum context length is exceeded. Please reduce the length of the messages.";

/** `full` is how a provider says that a prompt is beyond its window. */
export const STRICT = Object.fromEntries(
  Object.entries({
    anthropic: {
      format: anthropicMessages,
      rules: [thinkingIsBound, plainArgumentNames],
      error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
      full: 'prompt is too long: 210000 tokens > 200000 maximum',
    },
    openai: {
      format: responses,
      parameters: ['api = "responses"', 'store = false'],
      rules: [atMostTools(128)],
      full: 'Your input exceeds the context window of this model.',
    },
    'openai over chat': { provider: 'openai', rules: [atMostTools(128), noReasoningContent], thinks: false },
    google: {
      format: gemini,
      model: 'gemini-3-pro',
      rules: [atMostTools(512), callsAreSigned],
      error: (message) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
      full: 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    },
    xai: {
      format: responses,
      parameters: ['api = "responses"'],
      rules: [atMostTools(200)],
      error: (error) => ({ code: 'Client specified an invalid argument', error }),
      full: "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
    },
    'gemini on openrouter': {
      ...openRouter,
      model: 'google/gemini-3-pro',
      format: inDetails('google-gemini-v1'),
      rules: [callsAreSigned],
    },
    'claude on openrouter': {
      ...openRouter,
      model: 'anthropic/claude-sonnet-5',
      format: inDetails('anthropic-claude-v1'),
      rules: [thinkingIsBound, plainArgumentNames],
    },
    groq: { format: inReasoning, rules: [atMostTools(128), noReasoningContent] },
    cerebras: {
      format: inReasoning,
      rules: [noReasoningContent],
      error: (message) => ({ message, type: 'invalid_request_error', param: 'messages', code: 'wrong_api_format' }),
      full: 'Please reduce the length of the messages or completion. Current length is 70000 while limit is 65536',
    },
    mistral: {
      format: chatCompletions(({ thought }) => ({
        content: [{ type: 'thinking', thinking: [{ type: 'text', text: thought }] }],
      })),
      rules: [nineCharacterIds, noReasoningContent],
      error: (message) => ({ object: 'error', message, type: 'invalid_request_error', param: null, code: null }),
      full: 'Prompt contains 40000 tokens, too large for model with 32768 maximum context length',
    },
    deepseek: { model: 'deepseek-flash', rules: [atMostTools(128), callsKeepReasoning] },
    ollama: { format: ollamaChat, error: (error) => ({ error }), full: 'the input length exceeds the context length' },
    lmstudio: { error: (error) => ({ error }), full: 'Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)' },
    'a host like Groq': { provider: 'openai-compatible', format: inReasoning, rules: [noReasoningContent] },
    'a host like DeepSeek': { provider: 'openai-compatible', rules: [callsKeepReasoning] },
  }).map(([name, { rules = [], ...own }]) => {
    const usual = {
      provider: name,
      model: 'm',
      format: chatCompletions(),
      error: nested,
      full: OPENAI_FULL,
      thinks: true,
    };
    return [name, { ...usual, parameters: [], ...own, rules: [rolesAlternate, schemasArePlain, ...rules] }];
  }),
);
