import { expect, test, vi } from 'vitest';
import { agent } from '../../electron/library/index.ts';
import { stall } from '../scheduler/support.ts';
import { calls, says, script, systemOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { agent as agentFile, GLOBAL, LOCAL, preset, server, skillFile, task } from '../support/samples.ts';
import { skill } from '../support/world.ts';
import { setUp } from './support.ts';

async function start(files, change = (builder) => builder) {
  const made = await setUp(files);
  return { ...made, dotdeck: await made.build(change(made.builder.protocol({ enabled: true }))) };
}

test.each([
  ['intervalMinutes: 60\nrunOnStartup: true', { intervalMinutes: 60, schedule: null, runOnStartup: true }],
  ['schedule: "0 9 * * *"\nprofileId: scout', { intervalMinutes: null, schedule: '0 9 * * *', profileId: 'scout' }],
])('a request holds a bounded summary, and %j as data', async (lines, expected) => {
  const onApproval = vi.fn();
  const prompt = `Do${' '.repeat(400)}it. ${'🌕'.repeat(250_000)}`;
  const files = { ...task(lines, prompt), [`${LOCAL}/agents/scout/agent.md`]: skill('Looks.') };
  await start(files, (builder) => builder.onApproval(onApproval));
  const [[request]] = onApproval.mock.calls;
  expect(request).toMatchObject({ runOnStartup: false, profileId: null, ...expected });
  expect(request.summary).toBe(`Do it. ${'🌕'.repeat(136)}…`);
  expect(request.facts.find(({ label }) => label === 'Prompt').text).toBe(prompt);
});

test('items are shown, approved, denied and revoked, and each decision is logged', async () => {
  const { world, dotdeck } = await start(server({ command: 'docs', env: { KEY: 'literal' } }));
  const name = { kind: 'mcp-server', id: 'Docs' };
  const state = async () => (await dotdeck.approvals())[0].state;
  const shown = await dotdeck.showApproval(name);
  expect(shown.summary).toBe('Transport: stdio; Command: docs; Environment KEY: ***');
  await expect(dotdeck.approve(name)).rejects.toThrow(errorWithCode('config', 'fingerprint'));
  await dotdeck.approve(shown);
  expect([await state(), await dotdeck.revoke(name), await state()]).toEqual(['approved', 1, 'pending']);
  await dotdeck.deny(name);
  expect([await state(), await dotdeck.revoke(), await dotdeck.revoke()]).toEqual(['denied', 1, 0]);
  world.write(server({ command: 'other' }));
  await expect(dotdeck.approve(shown)).rejects.toMatchObject({ code: 'stale' });
  const log = (await dotdeck.approvalLog()).map(({ action, via }) => `${action} ${via}`);
  expect(log).toEqual(['revoke library', 'deny library', 'revoke library', 'approve library']);
});

test('revoking ends a run, and onApproval does not undo it', async () => {
  const { model, builder, build } = await setUp(task('intervalMinutes: 5'));
  const approving = builder.protocol({ enabled: true }).onApproval(() => true);
  await (await build(approving)).close();
  const dotdeck = await build(approving);
  stall(model);
  const running = dotdeck.task('tidy').run();
  await eventually(() => expect(model.requests()).toHaveLength(1));
  await dotdeck.revoke({ kind: 'task', id: 'tidy' });
  expect((await running).status).toBe('stopped');
  await expect(dotdeck.task('tidy').run()).rejects.toThrow(errorWithCode('refused', 'approval'));
});

test('a session goes on with another preset, and keeps it', async () => {
  const { model, dotdeck } = await start(preset({ provider: 'ollama', model: 'small' }, GLOBAL));
  model.answer('Done.');
  const { sessionId } = await dotdeck.run('One.');
  await expect(dotdeck.run('Two.', { sessionId, preset: 'slow' })).rejects.toThrow(
    errorWithCode('model_unusable', '"slow"'),
  );
  await expect(dotdeck.run('Two.', { sessionId, agent: 'scout' })).rejects.toThrow(
    errorWithCode('config', 'keeps its agent'),
  );
  await dotdeck.run('Two.', { sessionId, preset: 'Quick' });
  await dotdeck.run('Three.', { sessionId });
  await dotdeck.run('Four.', { sessionId, switchModel: true });
  await dotdeck.run('New.', { preset: 'quick' });
  const sent = model.requests().map(({ body }) => `${body.model} ${body.messages.length}`);
  expect(sent).toEqual(['m 2', 'small 4', 'small 6', 'm 8', 'small 2']);
});

test("each turn may name the session's own agent", async () => {
  const { model, dotdeck } = await start(agentFile('name: Explorer\ndescription: Looks.'));
  model.answer('Done.');
  const { sessionId } = await dotdeck.run('One.', { agent: 'Explorer' });
  expect(await dotdeck.run('Two.', { sessionId, agent: 'Explorer' })).toMatchObject({ sessionId, text: 'Done.' });
});

test('a run that cannot start leaves no session', async () => {
  const { world, build } = await setUp();
  const dotdeck = await build(agent({ provider: 'openai', model: 'm' }).workspace(world.ws).environment(world.env));
  await expect(dotdeck.run('Go.')).rejects.toThrow(errorWithCode('missing_environment', 'OPENAI_API_KEY'));
  expect(await dotdeck.sessions()).toEqual([]);
});

test('a session is retried, shown, renamed, refreshed, exported, imported and deleted', async () => {
  const { model, world, dotdeck } = await start(skillFile(skill('Lints.', 'Lint $0 in ${CLAUDE_SESSION_ID}.')));
  const load = calls(['skill', { name: 'lint', arguments: 'b' }]);
  script(model, [{ error: { message: 'No.' }, status: 401 }, load, says('Done.'), says('Again.')]);
  const { sessionId } = await dotdeck.run('/lint a', { attachment: 'The diff.' }).catch((error) => error);
  const session = dotdeck.session(sessionId);
  expect((await session.retry()).text).toBe('Done.');
  const { messages } = model.requests()[2].body;
  expect(messages[1].content).toContain(`Lint a in ${sessionId}.\n\nThe diff.`);
  expect(messages.at(-1).content).toContain(`Lint b in ${sessionId}.`);
  expect((await session.context()).model.model).toBe('m');

  world.write({ [`${LOCAL}/agents.md`]: 'Newer.' });
  expect((await session.show()).promptIsStale).toBe(true);
  await session.refresh();
  await dotdeck.run('More.', { sessionId });
  expect(systemOf(model.requests()[3].body)).toContain('Newer.');

  await session.rename('Linting');
  const copy = await dotdeck.importSession(await session.export());
  await session.delete();
  expect(await dotdeck.sessions('diff')).toMatchObject([{ id: copy.id, title: 'Linting' }]);
  await expect(session.show()).rejects.toMatchObject({ code: 'not_found' });
});

test("a session's grant is listed and revoked", async () => {
  const answer = () => ({ allow: 'session', grant: 'shell(echo *)' });
  const { model, dotdeck } = await start({}, (builder) => builder.onToolCall(answer));
  script(model, [calls(['shell', { command: 'echo hi' }]), says('Done.')]);
  const { sessionId } = await dotdeck.run('Go.');
  expect(await dotdeck.grants(sessionId)).toEqual({ session: ['shell(echo *)'], workspace: [] });
  await dotdeck.revokeGrant('Bash(echo *)', sessionId);
  await expect(dotdeck.revokeGrant('shell(echo *)')).rejects.toMatchObject({ code: 'not_found' });
});

test('a task is run, granted tools, paused and resumed, and its runs are kept', async () => {
  const lines = 'intervalMinutes: 5\nrunOnStartup: true';
  const { model, world, dotdeck } = await start(task(lines), (builder) => builder.onApproval(() => true));
  const touch = calls(['shell', { command: 'touch ran' }]);
  script(model, [touch, says('Could not.'), touch, says('Done.')]);
  const tidy = dotdeck.task('Tidy');
  const refused = await tidy.run();
  expect([refused.status, world.exists('ws/ran')]).toEqual(['needs-attention', false]);
  await tidy.grant(refused.missingGrants);

  await tidy.pause();
  expect([(await dotdeck.tasks())[0].state, await dotdeck.runDueTasks({ startup: true })]).toEqual(['paused', []]);
  await tidy.resume();
  await dotdeck.pauseAllTasks();
  expect(await dotdeck.runDueTasks({ startup: true })).toEqual([]);
  await dotdeck.pauseAllTasks(false);
  const [run] = await dotdeck.runDueTasks({ startup: true });
  expect([run.status, world.exists('ws/ran')]).toEqual(['succeeded', true]);

  for (const runs of [await tidy.history(), await dotdeck.taskHistory()])
    expect(runs.map(({ id }) => id)).toEqual([run.id, refused.id]);
  expect((await dotdeck.taskTranscript(run.id)).at(-1).text).toBe('Done.');
  await expect(dotdeck.task('tidy', { global: true }).run()).rejects.toMatchObject({ code: 'not_found' });
});

test('run() takes a command, whose shell lines are put to onApproval', async () => {
  const files = { [`${LOCAL}/commands/git/push.md`]: 'Push !`echo main` to $1.' };
  const { model, dotdeck } = await start(files, (builder) => builder.onApproval(({ kind }) => kind === 'command'));
  script(model, [says('Done.')]);
  expect(await dotdeck.run('/git:push origin')).toMatchObject({ status: 'finished' });
  expect(model.requests().at(-1).body.messages.at(-1).content).toBe('Push main to origin.');
});
