import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { dotdeckView } from '../../electron/inspection/dotdeck-view.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { inspectWorld } from '../support/loading.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown, skill } from '../support/world.ts';

test.each([
  ['rules/a.md', 'Always.', 'loaded', 'every request'],
  ['rules/a.mdc', markdown('globs: src/**', 'x'), 'on-demand', 'matches src/**'],
  ['rules/a.md', markdown('trigger: glob', 'x'), 'rejected', 'Line 2: This rule has the trigger glob'],
  ['commands/a.toml', 'prompt = "x"', 'ignored', 'only Markdown'],
  ['commands/git/push.md', 'Push.', 'on-demand', '/git:push'],
  ['commands/pdf.md', 'Do.', 'shadowed', 'runs the skill'],
  ['hooks.json', { json: { a: { Stop: [{ command: 'date' }] } } }, 'loaded', 'runs it at Stop'],
  ['hooks.json', 'lint: x', 'rejected', 'not valid JSON'],
  ['hooks.json', '{}', 'ignored', 'finds no hook'],
])('Dotdeck says what it makes of %s (%#)', async (name, content, state, why) => {
  const file = `ws/.agents/${name}`;
  const world = scratchWorld({ [file]: content, 'ws/.agents/skills/pdf/SKILL.md': skill('PDFs'), 'ws/.git/HEAD': '' });
  const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
  const { entries } = dotdeckView(await inspectWorld(world), resolution);
  const own = entries.filter(({ path }) => path === world.path(file));
  expect(own).toMatchObject([{ state, reason: expect.stringContaining(why) }]);
});
