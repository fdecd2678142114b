import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { autostartFile } from '../../electron/desktop/start-at-login.ts';
import { isInstalled } from '../../scripts/setup/process.mjs';
import { scratchWorld } from '../support/scratch.ts';

const ENTRY = 'home/autostart/dotdeck.desktop';
const AWKWARD = ['/My Apps/dotdeck', '$HOME', '`id`', 'a"b', "it's", 'back\\slash', '100%u', 'two\nlines', 'é;#'];

test('it is off until it is set, and leaves nothing when it is unset', () => {
  const world = scratchWorld();
  const item = autostartFile(world.home, ['/My Apps/dotdeck', 'a\\b$c', '5%']);
  expect(item.isOn()).toBe(false);
  item.set(true);
  expect(item.isOn()).toBe(true);
  expect(world.read(ENTRY)).toContain(String.raw`Exec="/My Apps/dotdeck" "a\\\\b\\$c" "5%%"`);
  item.set(false);
  item.set(false);
  expect(world.exists(ENTRY)).toBe(false);
});

test.each(['Hidden=true\n', 'X-GNOME-Autostart-enabled=false\r\n', 'Hidden = true'])('%j switches it off', (line) => {
  const world = scratchWorld({ [ENTRY]: `[Desktop Entry]\n${line}` });
  const item = autostartFile(world.home, ['dotdeck']);
  expect(item.isOn()).toBe(false);
  item.set(true);
  expect(item.isOn()).toBe(true);
});

test.skipIf(!isInstalled('gio'))("GLib's launcher passes every argument as it was", () => {
  const world = scratchWorld();
  autostartFile(world.home, [process.execPath, '-p', 'JSON.stringify(process.argv.slice(1))', ...AWKWARD]).set(true);
  const { stdout } = spawnSync('gio', ['launch', world.path(ENTRY)], { env: world.env, encoding: 'utf8' });
  expect(JSON.parse(stdout)).toEqual(AWKWARD);
});
