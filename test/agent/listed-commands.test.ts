import { expect, test } from 'vitest';
import { calls, says, script, startChat } from '../support/agent.ts';

test('a listed command whose argument writes is asked about, whatever was granted', async () => {
  const { model, send, outcomes, world } = await startChat(
    { 'ws/a': 'b\na\n' },
    { settings: 'tools = ["Bash(sort *)"]' },
  );
  const commands = calls(...['sort a', 'sort -o sorted a', 'touch b'].map((command) => ['shell', { command }]));
  script(model, [commands, says('Done.'), commands, says('Done.')]);
  await send('Go.', { grants: ['shell'] });
  expect([outcomes(), world.exists('ws/sorted')]).toEqual([['shell done', 'shell denied', 'shell denied'], false]);

  const asked: string[] = [];
  const ask = async ({ question }) => {
    asked.push(question.caution);
    return { allow: 'once' };
  };
  await send('Again.', { grants: ['shell'], ask });
  expect(asked).toEqual([expect.stringContaining('-o can write a file')]);
  expect([world.read('ws/sorted'), world.exists('ws/b')]).toEqual(['a\nb\n', false]);
});
