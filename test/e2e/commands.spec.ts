import { calls, says, script } from '../support/agent.ts';
import { markdown, skill } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { axeViolations, button, region, showView } from './support/window.ts';

test('a command is offered, waits for approval and runs, and a rule is traced', async ({ world, model, launch }) => {
  world.write({
    'app/config.toml': model.config,
    'ws/.agents/commands/fix.md': markdown(
      'description: Fixes a file.\nargument-hint: "[file]"',
      'The branch is !`echo main`. Fix $1.',
    ),
    'ws/.agents/rules/api.md': markdown('globs: src/**', 'Validate every input.'),
    'ws/.agents/rules/terse.md': markdown('trigger: manual', 'Answer in one line.'),
    'ws/.agents/skills/release/SKILL.md': skill('Cuts a release.'),
    'ws/src/AGENTS.md': 'Use tabs.',
  });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Chat');
  const [log, composer] = [page.getByRole('log'), page.getByRole('textbox', { name: 'Message' })];

  await composer.fill('/');
  const options = page.getByRole('listbox', { name: 'Skills and commands' }).getByRole('option');
  await expect(options).toHaveText([/release/, /fix.*\[file\].*Fixes a file/, /terse/]);
  await options.nth(1).click();
  await expect(page.getByRole('note', { name: 'Arguments' })).toContainText('[file]');
  script(model, [says('I cannot see the branch.')]);
  await composer.pressSequentially('src/a.ts\n');
  await expect(log).toContainText('It waits for your approval');
  await log.getByRole('button', { name: /^command/ }).click();
  await expect(log).toContainText('[This shell line was not run: echo main]. Fix src/a.ts.');

  await button(log, 'Review command fix').click();
  await expect(page.getByRole('dialog')).toContainText('echo main');
  await button(page.getByRole('dialog'), 'Approve').click();
  script(model, [calls(['write_file', { path: 'src/a.ts', content: 'a' }]), says('I have read the rules.')]);
  await button(log, 'Retry').click();
  await expect(log).toContainText('The branch is main.');
  await expect(log).toContainText('Rule api arrived on writing src/a.ts, which matches src/**');
  await expect(log).toContainText('I have read the rules.');
  await expect(log).toHaveAttribute('aria-busy', 'false');
  expect(await axeViolations(page)).toEqual([]);

  await button(log, 'What the model received').last().click();
  await expect(region(page, 'Rules that arrived').getByRole('listitem')).toHaveText([
    /src\/AGENTS.md.*which is in its folder/,
    /Rule api.*which matches src/,
  ]);
});
