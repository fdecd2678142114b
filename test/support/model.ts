import { LLMock } from '@copilotkit/aimock';
import { chatCompletions } from './providers/formats.ts';
import { atMostTools, rolesAlternate, schemasArePlain } from './providers/rules.ts';

/** The mock refuses what most real providers would. aimock has put the request into OpenAI's shape. */
function refusalOf(body) {
  const request = chatCompletions().read(body);
  // aimock does not read Gemini's schemas.
  const tools = request.tools.filter(({ schema }) => schema);
  return rolesAlternate(request) || schemasArePlain({ tools }) || atMostTools(128)(request);
}

/** aimock listens on a free loopback port, and speaks the OpenAI, Anthropic and Gemini formats. */
export async function startModel() {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  mock.on({ predicate: (body) => Boolean(refusalOf(body)) }, (body) => ({
    status: 400,
    error: { message: refusalOf(body) },
  }));
  const url = await mock.start();
  return {
    mock,
    url,
    /** Every question gets this answer as a stream. `latency` is the pause between chunks, in milliseconds. */
    answer(content: string, options: { latency?: number; chunkSize?: number } = {}) {
      // The Gemini format ends an answer only when the fixture gives a reason.
      mock.on({ predicate: () => true }, { content, finishReason: 'stop' }, options);
    },
    /** The oldest request comes first. Each `body` is in OpenAI's shape, whatever the format. */
    requests: () => mock.getRequests(),
    /** This configuration file selects the mock. More `[agent]` keys may follow it. */
    config: [
      '[dotagents]',
      'enabled = true',
      '[agent]',
      'provider = "openai-compatible"',
      'model = "mock-model"',
      `parameters = { base_url = "${url}/v1" }`,
      '',
    ].join('\n'),
    stop: () => mock.stop(),
  };
}

export type MockModel = Awaited<ReturnType<typeof startModel>>;
