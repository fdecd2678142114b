import { expect } from '@playwright/test';
import { launchApp } from '../e2e/support/launch.ts';
import { button, showView } from '../e2e/support/window.ts';
import { startModel } from '../support/model.ts';
import type { World } from '../support/world.ts';
import { prepareDesktop } from './support/desktop.ts';
import { longestTaskDuring } from './support/long-tasks.ts';
import type { Benchmark, OnEnd } from './support/measure.ts';

const MESSAGES = 2000;
const WHEEL_TURNS = 60;
const JUMPS = 10;

function answerText(index: number): string {
  const prose = `Step ${index} keeps the **order** of \`items\`, and says why in a [note](https://example.com). `;
  const code = `const total${index} = items.reduce((sum, item) => sum + item.cents, 0); // In cents\n`;
  const extras = [
    '- One thing\n- Another, with `code`\n- A third',
    `\`\`\`ts\n${code.repeat(15)}\`\`\``,
    `| File | Lines |\n| --- | --- |\n${'| src/cart.ts | 120 |\n'.repeat(5)}`,
  ];
  return `${prose.repeat(1 + (index % 5))}\n\n${extras[index % extras.length]}`;
}

/** The session has questions and answers in turn, as `dotdeck sessions export` writes them. */
function longSession() {
  const answer = { type: 'answer', state: 'done', model: 'mock-model', contextId: '', usage: null };
  const items = Array.from({ length: MESSAGES }, (_, id) => ({
    ...{ id, parentId: null, at: id },
    ...(id % 2 ? { ...answer, text: answerText(id) } : { type: 'user', text: `Question ${id}?`, invoked: null }),
  }));
  const choice = { profileId: null, presetId: null, agentId: null, model: null };
  return { format: 'dotdeck-session', version: 1, title: 'Long', ...choice, prompt: [], items, contexts: {} };
}

async function contenders(world: World, onEnd: OnEnd) {
  const model = await startModel();
  onEnd(model.stop);
  world.write({ 'app/config.toml': model.config, 'session.json': { json: longSession() } });
  const imported = await world.run(['sessions', 'import', world.path('session.json')]);
  if (imported.code !== 0) throw new Error(imported.stderr);

  await prepareDesktop(onEnd);
  const { page, close } = await launchApp(world, { workspace: world.ws }, []);
  onEnd(close);
  await showView(page, 'Chat');
  await page.getByRole('option', { name: 'Long' }).click();
  // Playwright's own searches run on the thread that is measured, so these are plain selectors.
  const log = page.locator('[role="log"]');
  await log.locator(`[data-index="${MESSAGES - 1}"]`).waitFor();
  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));

  async function scroll() {
    await log.hover();
    for (let turn = 0; turn < WHEEL_TURNS; turn++) await page.mouse.wheel(0, -240).then(nextFrame);
    for (let jump = JUMPS - 1; jump >= 0; jump--) {
      await log.evaluate((element, part) => element.scrollTo(0, element.scrollHeight * part), jump / JUMPS);
      await nextFrame();
    }
    await log.locator('[data-index="0"]').waitFor();
    await page.locator('[aria-label="Go to the end"]').click();
  }

  let round = 0;
  async function stream() {
    const end = `End of answer ${++round}.`;
    model.mock.clearFixtures();
    model.answer([...Array.from({ length: 12 }, (_, index) => answerText(index)), end].join('\n\n'), {
      latency: 5,
      chunkSize: 16,
    });
    await page.getByRole('textbox', { name: 'Message' }).fill('Go on');
    await expect(button(page, 'Send')).toBeEnabled();
    const last = log.locator(`[data-index="${MESSAGES + 2 * round - 1}"] [data-state="done"]`);
    const sample = await longestTaskDuring(page, () => page.keyboard.press('Enter').then(() => last.waitFor()));
    await expect(last.getByText(end)).toBeInViewport();
    return sample;
  }

  return { 'Longest task, scrolling': () => longestTaskDuring(page, scroll), 'Longest task, streaming': stream };
}

export const longChat: Benchmark = {
  title: 'a session of 2,000 messages, in the window',
  repeats: 5,
  prepare: contenders,
  targets: (result) =>
    Object.entries(result).map(([name, { slowest }]) => ({ label: `${name} (ms)`, value: slowest, atMost: 50 })),
};
