import { expect, test } from 'vitest';
import { calls, says, script, startChat, toolsOf } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { approveAll, itemsOf } from '../support/trust.ts';
import { markdown, skill } from '../support/world.ts';

const command = (text, root = LOCAL) => ({ [`${root}/commands/go.md`]: text });

/** `say` sends a message, and gives what the model got for it with the codes of the reasons for attention. */
async function start(files, options?) {
  const rig = await startChat(files, options);
  const sent = () =>
    rig
      .requests()
      .at(-1)
      .messages.findLast(({ role }) => role === 'user').content;
  async function say(text, sendOptions?) {
    script(rig.model, [says('Done.')]);
    const { reasons } = await rig.send(text, sendOptions);
    return [sent(), ...reasons.map(({ code }) => code)];
  }
  return { ...rig, sent, say };
}

test.each([
  ['Fix $ARGUMENTS now.', '/go a "b c"', 'Fix a "b c" now.'],
  ['$2 after `$1`, for $0.20 and $0.', '/GO a "b c"', 'b c after `a`, for $0.20 and $0.'],
  ['Fix it.', '/go a b', 'Fix it.\n\nArguments: a b'],
  ['Fix it.', '/go', 'Fix it.'],
  ['$1 and $2', '/go $2 $ARGUMENTS', '$2 and $ARGUMENTS'],
  ['Say $ARGUMENTS', '/go !`touch ran`', 'Say !`touch ran`'],
])('the command %j, sent as %j', async (body, typed, expected) => {
  const { say, chat, world } = await start(command(body, GLOBAL));
  expect(await say(typed)).toEqual([expected]);
  expect(chat.items()[0]).toMatchObject({ text: typed, invoked: { kind: 'command', label: '/go', text: expected } });
  expect(world.exists('ws/ran')).toBe(false);
});

test('a skill outranks a command, and a command a manual rule', async () => {
  const { say } = await start({
    ...command('COMMAND'),
    [`${GLOBAL}/skills/go/SKILL.md`]: skill('Goes.', 'SKILL'),
    [`${LOCAL}/commands/tone.md`]: 'COMMAND',
    [`${LOCAL}/rules/tone.md`]: markdown('trigger: manual', 'RULE'),
    [`${LOCAL}/rules/terse.md`]: markdown('trigger: manual', 'Be terse.'),
    [`${LOCAL}/commands/off.md`]: markdown('enabled: false', 'OFF'),
  });
  expect(await say('/go')).toEqual([expect.stringMatching(/SKILL$/)]);
  expect(await say('/tone')).toEqual(['COMMAND']);
  expect(await say('/terse Explain $1.')).toEqual(['Rule: terse\n\nBe terse.\n\nExplain $1.']);
  expect(await say('/off now')).toEqual(['/off now', 'skill_missing']);
});

test("a command's allowed-tools and model grant nothing", async () => {
  const { model, send, outcomes, requests } = await start(command(markdown('allowed-tools: Bash\nmodel: big', 'Go.')));
  script(model, [calls(['shell', { command: 'true' }]), says('Done.')]);
  await send('/go');
  expect([outcomes(), toolsOf(requests()[0]).includes('shell')]).toEqual([['shell denied'], true]);
  expect(requests()[0].model).not.toBe('big');
});

test("a workspace's shell lines wait for approval, which covers their scripts but not the prose", async () => {
  const { say, sent, model, chat, world, workspace } = await start({
    ...command('Mine.', GLOBAL),
    ...command('State: !`sh state.sh` for $1.'),
    'ws/state.sh': 'touch ran; echo clean',
  });
  const waiting = 'State: [This shell line was not run: sh state.sh] for x.';
  expect(await say('/go x', { attachment: 'PIPED' })).toEqual([`${waiting}\n\nPIPED`, 'command_waiting']);
  expect(world.exists('ws/ran')).toBe(false);
  const { review, text } = chat.items().at(-1);
  expect(text).toContain('dotdeck trust show command go');
  expect((await workspace.approvals.show(review)).facts.map(({ label }) => label)).toEqual([
    'Shell line 1',
    'Script state.sh',
  ]);

  await workspace.approvals.approve(review);
  script(model, [says('Done.')]);
  expect(await (await chat.retry()).result).toMatchObject({ status: 'finished' });
  expect(sent()).toBe('State: clean for x.\n\nPIPED');

  world.write(command('Now: !`sh state.sh`'));
  expect(await say('/go')).toEqual(['Now: clean']);
  world.write({ 'ws/state.sh': 'touch changed' });
  expect(await say('/go')).toEqual([expect.stringContaining('not run'), 'command_waiting']);
  await workspace.approvals.deny((await itemsOf(workspace))[0]);
  expect(await say('/go')).toEqual([expect.stringContaining('not run'), 'command_waiting']);
  expect([world.exists('ws/changed'), chat.items().at(-1).review]).toEqual([false, undefined]);
});

test('a script is checked again just before its line runs', async () => {
  const { say, world, workspace } = await start({
    ...command('!`echo "touch ran" >> b.sh; echo one` !`sh b.sh`'),
    'ws/b.sh': 'true\n',
  });
  await approveAll(workspace);
  expect(await say('/go')).toEqual(['one [This shell line was not run: sh b.sh]', 'command_waiting']);
  expect(world.exists('ws/ran')).toBe(false);
});

test.each([
  '; touch ran',
  '$(touch ran)',
  '`touch ran`',
  "x';touch ran;'",
  'x";touch ran;"',
  'a\ntouch ran',
  '!`touch ran`',
])('the argument %j reaches a shell line as text', async (typed) => {
  const { say, world } = await start(command('!`printf "<%s>" "$ARGUMENTS"; : $1 $2 $ARGUMENTS` $ARGUMENTS', GLOBAL));
  expect([await say(`/go ${typed}`), world.exists('ws/ran')]).toEqual([[`<${typed}> ${typed}`], false]);
});

test("a line's output is masked, bounded and left as it is, and a failure is told", async () => {
  const secret = 'k8Zq41mmPw7xTTe2';
  const lines = ['printf "%s|" "$2" \'$1\'', 'cat .env', 'seq 200000', 'echo oops >&2; exit 3'];
  const { say, chat } = await start({
    ...command(`${lines.map((line) => `!\`${line}\``).join('\n')}\n$ARGUMENTS`, GLOBAL),
    'ws/.env': `API_TOKEN=${secret}\n`,
  });
  const [text, ...codes] = await say('/go a "b c"');
  expect(text).toMatch(/^b c\|\$1\|\nAPI_TOKEN=\*\*\*\n1\n.*were cut here.*200000\noops\n.*exit code 3/s);
  expect([text.length < 50_000, codes]).toEqual([true, ['shell_line_failed']]);
  expect(JSON.stringify(chat.items())).not.toContain(secret);
});

test('a stop ends a line, and a retry does not repeat it', async () => {
  const { chat, model, world, sent } = await start(command('!`echo x >> began; sleep 30` !`touch ran`', GLOBAL));
  const { result } = await chat.send('/go');
  await eventually(() => expect(world.exists('ws/began')).toBe(true));
  await chat.stop();
  expect(await result).toMatchObject({ status: 'stopped' });
  script(model, [says('Done.')]);
  await (await chat.retry()).result;
  expect(sent()).toMatch(/was interrupted.*was not run/);
  expect([world.read('ws/began'), world.exists('ws/ran')]).toEqual(['x\n', false]);
});

test('dotdeck run says that a line waits, and runs it once approved', async () => {
  const { model, world, chats, sent } = await start(command('On !`echo main`, fix $1.'));
  script(model, [says('Done.'), says('Done.')]);
  expect(await world.run(['run', '/go', 'it'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('waits for your approval'),
  });
  const { fingerprint } = await world.json('trust', 'show', 'command', 'go');
  await world.run(['trust', 'approve', 'command', 'go', '--fingerprint', fingerprint]);
  expect([(await world.run(['run', '/go', 'it'])).code, sent()]).toEqual([0, 'On main, fix it.']);
  const shown = await world.run(['sessions', 'show', chats.sessions.list()[0].id]);
  expect(shown.stdout).toMatch(/> \/go it\n.*\n.*On main, fix it\./);
});

test.each([
  ['waits', LOCAL],
  ['fails', GLOBAL],
])('a secret in a line that %s reaches neither the model nor the transcript', async (_what, root) => {
  const { say, chat } = await start(command('!`false --token Zx81kfLq0pWm3nB7vC2`', root));
  const [text] = await say('/go');
  expect(text).toContain('--token ***');
  expect(JSON.stringify(chat.items())).not.toContain('Zx81kf');
});
