import { LLMock } from '@copilotkit/aimock';
import { chatCompletions } from './providers/formats.ts';
import { atMostTools, rolesAlternate, schemasArePlain } from './providers/rules.ts';

/** What most real providers would refuse. aimock has put the request into OpenAI's shape. */
function refusalOf(body) {
  const request = chatCompletions().read(body);
  // It does not read Gemini's schemas.
  const tools = request.tools.filter(({ schema }) => schema);
  return rolesAlternate(request) || schemasArePlain({ tools }) || atMostTools(128)(request);
}

/** Starts aimock on a free loopback port. It speaks the OpenAI, Anthropic and Gemini formats. */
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
    /** Streams this answer to every question. `latency` is the pause between chunks, in milliseconds. */
    answer(content: string, options: { latency?: number; chunkSize?: number } = {}) {
      // The Gemini format ends an answer only when the fixture gives a reason.
      mock.on({ predicate: () => true }, { content, finishReason: 'stop' }, options);
    },
    /** What it has received, oldest first. Each `body` is in OpenAI's shape, whatever the format. */
    requests: () => mock.getRequests(),
    /** A configuration file that selects this model. More `[agent]` keys may follow it. */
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
