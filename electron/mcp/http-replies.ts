// The SDK leaves a request waiting when the reply to its POST holds no answer that it can read.
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { isMap } from '../formats/values.ts';
import { parseMessages } from './json-rpc.ts';

const NO_ANSWER = {
  code: ErrorCode.ConnectionClosed,
  message: 'Its reply ended with no answer in it. The request may still have been carried out.',
};

/** The reply to one HTTP request, which owes an answer if that carried a JSON-RPC request. */
class Reply {
  #owedId: unknown;

  constructor(sent: RequestInit['body']) {
    const message: unknown = typeof sent === 'string' ? JSON.parse(sent) : undefined;
    this.#owedId = isMap(message) && message.method ? message.id : undefined;
  }

  /** The messages in a body, or in an event's data. */
  read(text: string): object[] {
    return parseMessages(text).map((message) => {
      if ('method' in message) return message;
      // An error has no ID when the server could not read the request.
      const answer = { id: this.#owedId, ...message };
      if (String(answer.id) === String(this.#owedId)) this.#owedId = undefined;
      return answer;
    });
  }

  /** An error in place of the answer, if that has not come. `data` is what came instead. */
  end(data?: string): object[] {
    return this.#owedId === undefined ? [] : [{ jsonrpc: '2.0', id: this.#owedId, error: { ...NO_ANSWER, data } }];
  }
}

function tidyBody(reply: Reply): TransformStream<string, string> {
  let body = '';
  return new TransformStream({
    transform(chunk) {
      body += chunk;
    },
    flush: (controller) => controller.enqueue(JSON.stringify([...reply.read(body), ...reply.end(body)])),
  });
}

function tidyEvents(reply: Reply): TransformStream<string, string> {
  let [unfinished, endsInReturn] = ['', false];
  let data: string[] = [];
  /** The SDK asks for the rest of a stream whose events have IDs. */
  let isResumable = false;
  const write = (messages: object[]) => messages.map((message) => `data: ${JSON.stringify(message)}\n\n`).join('');

  /** An event's data may take several lines, so it is held until the blank line that ends the event. */
  function take(line: string): string {
    isResumable ||= /^id: ?\S/.test(line);
    if (line.startsWith('data:')) data.push(line.slice('data:'.length));
    if (line) return line.startsWith('data:') ? '' : `${line}\n`;
    const event = write(reply.read(data.join('\n'))) || (data.length > 0 ? 'data:\n\n' : '\n');
    data = [];
    return event;
  }

  return new TransformStream({
    transform(chunk, controller) {
      const lines = (endsInReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n?|\n/);
      endsInReturn = chunk.endsWith('\r');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      controller.enqueue(lines.map(take).join(''));
    },
    flush(controller) {
      // Some servers leave out the last blank line.
      if (unfinished) take(unfinished);
      controller.enqueue(write([...reply.read(data.join('\n')), ...(isResumable ? [] : reply.end())]));
    },
  });
}

export const isEventStream = ({ headers }: Response) => /^text\/event-stream/i.test(headers.get('content-type') ?? '');

/** Tidies the messages in a body of JSON, or in a stream of events. `sent` is the body of the request. */
export function tidyResponse(response: Response, sent: RequestInit['body']): Response {
  if (!response.ok || !response.body) return response;
  const tidying = (isEventStream(response) ? tidyEvents : tidyBody)(new Reply(sent));
  const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(tidying);
  return new Response(body.pipeThrough(new TextEncoderStream()), response);
}
