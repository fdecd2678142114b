import { expect, test } from 'vitest';
import { calls, says, script, startChat, systemOf, toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { recordingServer } from '../support/http.ts';
import { answerMcp } from './remote.ts';
import { PIXEL, quirky, servers } from './support.ts';

const grants = ['docs.*'];
const question = ['docs__ask', { message: 'Which branch?', requestedSchema: { properties: { branch: {} } } }];
const toolItems = (chat) => chat.items().filter(({ type }) => type === 'tool');

test("the model gets a server's instructions, an image is kept, and the user hears of a tool left out", async () => {
  const { model, send, requests, chat, chats, id } = await startChat(servers({ docs: quirky }));
  const content = [{ type: 'image', mimeType: 'image/png', data: PIXEL }];
  script(model, [calls(['docs__reply', { result: { content } }]), says('Done.')]);
  expect((await send('Go.', { grants })).status).toBe('finished');
  expect(systemOf(requests()[0])).toMatch(/The MCP server "docs" says this.*\n\nCount before you ask./);
  expect(chat.items()).toContainEqual(
    expect.objectContaining({ type: 'notice', text: expect.stringContaining('"scalar" is left out') }),
  );

  const copy = await chats.import(await chats.export(id));
  for (const each of [chat, chats.chat(copy.id)])
    expect(toolItems(each)[0].images).toEqual([{ mediaType: 'image/png', data: PIXEL }]);
});

test("a resource is read under its server's grants and limits", async () => {
  const limited = { ...quirky, enabledTools: ['count'] };
  const { model, send, requests, chat, workspace } = await startChat(servers({ docs: quirky, limited }));
  const read = ['docs__read_resource', { uri: 'note://1' }];
  script(model, [calls(read), says('No.'), calls(['docs__read_resource', {}], read), says('Done.')]);
  expect((await send()).missingGrants).toEqual(['docs.read_resource']);
  await send('Again.', { grants });
  expect(toolItems(chat).map(({ output }) => output)).toEqual([
    expect.stringMatching(/^Refused/),
    expect.stringContaining('link to the resource note://1'),
    '[resource note://1]\nThe first note.',
  ]);
  expect(toolsOf(requests()[0]).filter((name) => name.startsWith('limited'))).toEqual(['limited__count']);
  await expect(workspace.servers.call('limited', 'read_resource', read[1])).rejects.toThrow(errorWithCode('refused'));
});

test('the next step has a tool whose notice has not come yet, and a list that failed is not called empty', async () => {
  const names = ['grow'];
  const remote = await recordingServer((request, response) => {
    const { id, method } = JSON.parse(request.body || '{}');
    if (method === 'tools/call') names.push(`tool${names.length}`);
    const capabilities = { tools: { listChanged: true }, resources: {} };
    const answer = {
      initialize: { result: { protocolVersion: '2025-06-18', capabilities, serverInfo: { name: 'no version' } } },
      'tools/list': { result: { tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) } },
      'resources/list': { error: { code: -32603, message: 'The index is down' } },
    }[method];
    if (!answer) return answerMcp(request, response);
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
  const { model, send, requests, chat } = await startChat(servers({ docs: { url: remote.url } }));
  script(model, [calls(['docs__grow', {}]), calls(['docs__read_resource', {}]), says('Done.')]);
  await send('Go.', { grants });
  expect(toolsOf(requests()[1])).toContain('docs__tool1');
  expect(toolItems(chat)[1].output).toMatch(/could not list its resources.*The index is down/);
});

test('a request for input is answered, declined where nobody is there, and closed by a stop', async () => {
  const { model, send, chat } = await startChat(servers({ docs: quirky }));
  script(model, [calls(question), says('Done.'), calls(question), says('Could not.'), calls(question)]);
  const elicit = async () => ({ action: 'accept', content: { branch: 'main' } });
  expect((await send('Go.', { grants, elicit })).status).toBe('finished');

  expect(await send('Go.', { grants })).toMatchObject({
    status: 'needs-attention',
    reasons: [{ code: 'input_declined', message: expect.stringMatching(/"docs".*declined.*Which branch\?/) }],
  });

  const stopped = send('Go.', { grants, elicit: () => new Promise(() => {}) });
  await eventually(() => expect(toolItems(chat)[2].elicitation.message).toBe('Which branch?'));
  await chat.stop();
  expect((await stopped).status).toBe('stopped');
  expect(toolItems(chat).map(({ output, elicitation }) => [output, elicitation])).toEqual([
    ['{"action":"accept","content":{"branch":"main"}}', undefined],
    [expect.stringMatching(/Nobody was there.*"decline"/s), undefined],
    [expect.stringContaining('interrupted'), undefined],
  ]);
});
