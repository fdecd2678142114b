import { expect, test } from 'vitest';
import { calls, EVERYTHING_SERVER, says, script, startChat, systemOf } from '../support/agent.ts';
import { servers } from './support.ts';

test("the model gets a server's instructions, and an image is kept with the session", async () => {
  const { model, send, requests, chat, chats, id } = await startChat(servers({ demo: EVERYTHING_SERVER }));
  script(model, [calls(['demo__get-tiny-image', {}]), says('Done.')]);
  await send('Go.', { grants: ['demo.*'] });
  expect(systemOf(requests()[0])).toMatch(/The MCP server "demo" says this.*Everything Server/s);

  const copy = await chats.import(await chats.export(id));
  for (const items of [chat.items(), chats.chat(copy.id).items()])
    expect(items.find(({ type }) => type === 'tool').images).toEqual([
      { mediaType: 'image/png', data: expect.stringMatching(/^iVBOR/) },
    ]);
});
