import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { writeSessionFile } from '../../electron/agent/sessions/session-file.ts';
import { diffTexts, formatHunks } from '../../electron/formats/diff.ts';
import { describeGrant } from '../../shared/chat.ts';
import { readStoredDiff } from '../../shared/diff.ts';
import { calls, says, script, startChat } from '../support/agent.ts';
import { CLI } from '../support/world.ts';

const isPosix = process.platform !== 'win32';
const toolItems = (chat) => chat.items().filter(({ type }) => type === 'tool');
const databaseBytes = (world) =>
  ['dotdeck.db', 'dotdeck.db-wal'].reduce((sum, name) => sum + fs.statSync(world.path('app', name)).size, 0);

test.each([
  ['many lines', '\n'],
  ['one line', ' '],
])('six edits of 9 MB in %s store six small diffs, and the export imports', async (_name, separator) => {
  const rows = Array.from({ length: 300_000 }, (_, index) => `row ${index} of the big table.`.padEnd(29, '.'));
  const { model, world, chats, chat, id, send } = await startChat({ 'ws/big.txt': rows.join(separator) });
  const edits = [1, 2, 3, 4, 5, 6].map((n) => [
    'edit_file',
    { path: 'big.txt', old_text: `row ${n}0000 of`, new_text: `ROW ${n}` },
  ]);
  script(model, [calls(...edits), says('Done.')]);
  await send('Go.', { grants: ['edit_file'] });
  expect(toolItems(chat)).toHaveLength(6);
  for (const [index, { diff }] of toolItems(chat).entries()) {
    expect(diff).toMatch(new RegExp(`^-.*row ${index + 1}0000 of.*^\\+.*ROW ${index + 1}`, 'ms'));
    expect(diff.length).toBeLessThan(2000);
  }
  expect(databaseBytes(world)).toBeLessThan(3_000_000);
  expect((await chats.open((await chats.import(await chats.export(id))).id)).items).toHaveLength(9);
});

test('a question shows the whole of a large change, and the record of it is capped', async () => {
  const { model, world, chats, chat, id, send } = await startChat();
  const content = `${'A harmless line.\n'.repeat(30_000)}The last line.\n`;
  model.mock.on({ sequenceIndex: 0 }, calls(['write_file', { path: 'a.txt', content }]), { chunkSize: 100_000 });
  model.answer('Done.');
  const seen = [];
  const ask = async (call) => {
    seen.push(call, toolItems(chat)[0]);
    return { allow: 'once' };
  };
  await send('Go.', { ask });
  expect(seen.map(({ diff, input }) => [diff.endsWith('+The last line.'), input.content === content])).toEqual(
    Array(2).fill([true, true]),
  );
  expect(world.read('ws/a.txt')).toBe(content);
  expect(toolItems(chat)[0]).toMatchObject({
    diff: expect.stringMatching(/\[Cut from this record: \d+ more characters\.\]$/),
    input: { path: 'a.txt', content: expect.stringContaining('[Cut from this record') },
  });
  expect(readStoredDiff(toolItems(chat)[0].diff).map(({ type, lines }) => [type, lines[0]])).toEqual([
    ['header', '@@ -0,0 +1,30001 @@'],
    ['added', '+A harmless line.'],
    ['same', expect.stringContaining('[Cut from this record')],
  ]);
  expect((await chats.export(id)).length).toBeLessThan(150_000);
});

test('a huge prompt is sent whole, and capped in the record of what the model received', async () => {
  const { model, chats, id, send } = await startChat({ 'ws/AGENTS.md': `${'Rule. '.repeat(100_000)}Last rule.` });
  script(model, [({ messages }) => says(String(messages[0].content.includes('Last rule.')))]);
  expect((await send()).text).toBe('true');
  expect(JSON.stringify(chats.sessions.contexts(id)).length).toBeLessThan(220_000);
});

test('hunks turn one text into the other', async () => {
  const text = fc.tuple(fc.array(fc.constantFrom('a\n', 'b\n', '\n'), { maxLength: 12 }), fc.constantFrom('', 'c'));
  const common = fc.nat(8).map((count) => 'a\n'.repeat(count));
  await fc.assert(
    fc.property(common, text, text, common, (head, one, other, tail) => {
      const [before, after] = [one, other].map(([lines, end]) => head + lines.join('') + tail + end);
      const hunks = formatHunks(diffTexts(before, after));
      expect(hunks ? applyPatch(before, `${hunks}\n`) : before).toBe(after);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('an export of over 100 MiB, as version 0.1.0 could write, imports whole', async () => {
  const { model, world, chats, id, send } = await startChat();
  script(model, [calls(['write_file', { path: 'a', content: 'x' }]), says('Done.')]);
  await send('Go.', { grants: ['write_file'] });
  const session = JSON.parse(await chats.export(id));
  session.items[2].diff = '+'.repeat(101 * 1024 * 1024);
  world.write({ 'ws/old.json': JSON.stringify(session) });
  const copy = (await world.run(['sessions', 'import', 'old.json'])).stdout.trim();
  expect(toolItems(chats.chat(copy))[0].diff.length).toBe(101 * 1024 * 1024);
}, 120_000);

test.each([
  ['a byte order mark', (json) => `\ufeff${json}`],
  ['UTF-16, as PowerShell redirects', (json) => Buffer.from(`\ufeff${json.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('an export saved with %s imports', async (_name, save) => {
  const { model, world, chats, id, send } = await startChat();
  model.answer('Ça va.');
  await send();
  world.write({ 'ws/saved.json': save(await chats.export(id)) });
  const copy = (await world.run(['sessions', 'import', 'saved.json'])).stdout.trim();
  expect(chats.chat(copy).items()[1].text).toBe('Ça va.');
});

test.runIf(isPosix)('an exported file is private: new, replaced or redirected to', async () => {
  const { world, id } = await startChat({ 'old.json': '' });
  const descriptor = fs.openSync(world.path('redirected.json'), 'w', 0o644);
  spawnSync(process.execPath, [CLI, 'sessions', 'export', id], {
    cwd: world.ws,
    env: world.env,
    stdio: ['ignore', descriptor],
  });
  fs.closeSync(descriptor);
  for (const name of ['new.json', 'old.json']) writeSessionFile(world.path(name), '{}');
  const modes = ['new.json', 'old.json', 'redirected.json'].map((name) => fs.statSync(world.path(name)).mode & 0o777);
  expect([modes, world.read('redirected.json')]).toEqual([
    [0o600, 0o600, 0o600],
    expect.stringContaining('dotdeck-session'),
  ]);
});

test.runIf(isPosix)(
  "a command's output is shown as it comes, masked, and kept for the model when it is stopped",
  async () => {
    const key = 'canary-0123456789';
    const { model, host, chat, send, requests } = await startChat({ 'ws/key': key });
    host.services.environment.redactor.add(key);
    const command = 'printf "first canary-"; sleep 0.5; cut -c8- key; echo second; sleep 600';
    script(model, [calls(['shell', { command }]), says('I saw it.')]);
    let shown = '';
    const onEvent = (event) => (shown += event.type === 'output' ? event.text : '');
    const result = send('Go.', { grants: ['shell'], onEvent });
    await vi.waitFor(() => expect(shown).toBe('first ***\nsecond\n'), 20_000);
    await chat.stop();
    await result;
    const kept = expect.stringMatching(/^first \*\*\*\nsecond\n\[This call was interrupted\./);
    expect(toolItems(chat)).toMatchObject([{ state: 'interrupted', output: kept }]);
    await send('What did it print?');
    expect(requests()[1].messages.findLast(({ role }) => role === 'tool').content).toEqual(kept);
  },
);

test('a turn that outlives its database fails, and writes nothing into the new one', async () => {
  const { model, world, chats, send } = await startChat();
  const moveAway = () => {
    for (const end of ['', '-wal', '-shm'])
      fs.renameSync(world.path(`app/dotdeck.db${end}`), world.path(`moved${end}`));
    return calls(['shell', { command: 'touch ran' }]);
  };
  script(model, [moveAway]);
  expect((await send('Go.', { grants: ['shell'] })).problem.code).toBe('database_replaced');
  expect([chats.sessions.list(), world.exists('ws/ran')]).toEqual([[], false]);
});

test('a list of 5,001 sessions says that it was cut', async () => {
  const { world, host, chats } = await startChat();
  const choice = { profileId: null, presetId: null, agentId: null };
  host.services.store.write(() => Array.from({ length: 5000 }, () => chats.sessions.create(choice, [])));
  const { stdout, stderr } = await world.run(['sessions', 'list', '--json']);
  expect([JSON.parse(stdout).length, stderr]).toEqual([500, expect.stringContaining('latest 500 of 5001')]);
  expect((await world.json('sessions', 'list', '--all')).length).toBe(5001);
});

test("a session's grant is listed, and revoking it there leaves other sessions theirs", async () => {
  const { model, world, chats, id, send } = await startChat({ 'ws/src': { folder: true } });
  const other = (await chats.create()).id;
  chats.sessions.addGrant('shell', other);
  const call = calls(['shell', { command: 'cd src && ls' }]);
  script(model, [call, call, says('Done.'), call, says('Done.')]);
  const ask = vi.fn(async () => ({ allow: 'session' }));
  await send('Go.', { ask });
  expect(ask.mock.calls.map(([{ question }]) => question.grants.map(describeGrant))).toEqual([['every command']]);
  expect((await world.run(['sessions', 'grants', id])).stdout).toMatch(/^shell +session +every command$/m);
  expect(await world.json('sessions', 'revoke', 'Bash', id)).toEqual({ revoked: 'shell' });
  expect([chats.sessions.grants(id), chats.sessions.grants(other)]).toEqual([[], ['shell']]);
  expect((await send()).missingGrants).toEqual(['shell']);
  expect((await world.run(['sessions', 'revoke', 'write_file'])).code).toBe(1);
});
