import { calls, says, script } from '../support/agent.ts';
import { hook } from '../support/hooks.ts';
import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, region, showView } from './support/window.ts';

test('a hook waits, is approved from the chat, and blocks a call', async ({ world, model, launch }) => {
  world.write({
    'app/config.toml': model.config,
    'ws/tools/check.sh': 'echo "Pushing is left to people." >&2\nexit 2\n',
    ...hook({
      SessionStart: 'echo The branch is main.',
      PreToolUse: { matcher: 'Bash', command: 'sh tools/check.sh', timeout: 10 },
      Stop: 'true',
    }),
  });
  script(model, [says('Hello.'), calls(['shell', { command: 'touch pushed' }]), says('I may not push.')]);
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Chat');
  const [log, dialog] = [page.getByRole('log'), page.getByRole('dialog')];
  const ask = async (text: string, answer: string) => {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await button(page, 'Send').click();
    await expect(log).toContainText(answer);
    await expect(log).toHaveAttribute('aria-busy', 'false');
  };

  await ask('Hi', 'Hello.');
  await expect(log).toContainText('hook "guard" waits for approval');
  await button(log, 'Review hook guard').click();
  await expect(dialog).toContainText('Script tools/check.sh');
  await button(dialog, 'Approve').click();
  await expect(dialog).toBeHidden();
  await expect(button(log, 'Review hook guard')).toBeHidden();

  await ask('Push it', 'I may not push.');
  await expect(log.getByRole('button', { name: /guard at PreToolUse/ })).toContainText('Blocked');
  await expect(log).toContainText('Pushing is left to people.');
  await expect(log).toContainText('Hook guard at Stop');
  expect([world.exists('ws/pushed'), await axeViolations(page)]).toEqual([false, []]);

  await button(log, 'What the model received').last().click();
  await expect(region(page, 'Added by hooks')).toContainText('guard at SessionStart');
});
