import { expect, test } from 'vitest';
import { dialogFolders } from '../../electron/desktop/dialog-folders.ts';
import { systemLoginItem } from '../../electron/desktop/start-at-login.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

/** Electron keeps one command line, in which it quotes each argument that holds a space, a backslash or a quote. */
function loginSettings() {
  const join = (args) =>
    args.map((each) => (/[ \\"]/.test(each) ? `"${each.replaceAll('"', '\\"')}"` : each)).join(' ');
  const app = {
    commandLine: undefined,
    getLoginItemSettings: ({ args }) => ({ openAtLogin: app.commandLine === join(args) }),
    setLoginItemSettings({ openAtLogin, args }) {
      app.commandLine = openAtLogin ? join(args) : undefined;
    },
  };
  return app;
}

test("Windows' login entry has each argument quoted once", () => {
  const app = loginSettings();
  const item = systemLoginItem(app, ['--config=C:\\My Files\\a.toml', '--in-tray'], 'win32', false);
  item.set(true);
  expect([app.commandLine, item.isOn()]).toEqual(['"--config=C:\\My Files\\a.toml" --in-tray', true]);
  item.set(false);
  expect(item.isOn()).toBe(false);
});

test('macOS starts only the packaged app at login', () => {
  const [clone, packaged] = [false, true].map((isPackaged) =>
    systemLoginItem(loginSettings(), [], 'darwin', isPackaged),
  );
  expect(() => clone.set(true)).toThrow(errorWithCode('refused'));
  packaged.set(true);
  expect(packaged.isOn()).toBe(true);
});

test('each dialog opens where it was last used, also after a restart, and else in the home folder', () => {
  const world = scratchWorld({ 'code/shop': { folder: true } });
  const start = () => dialogFolders(world.path('dialogs.json'), world.home);
  start().remember('workspace', world.path('code/shop'));
  expect(start().get('session')).toBe(world.home);
  start().remember('session', world.path('ws/chat.json'));
  expect([start().get('workspace'), start().get('session')]).toEqual([world.path('code'), world.ws]);
  world.remove('code');
  expect(start().get('workspace')).toBe(world.home);
});

test.each(['', 'null', '[1]', '{"workspace": 7}', '{"workspace": "a\\u0000"}'])(
  'a file of last folders that holds %j is started again',
  (text) => {
    const world = scratchWorld({ 'dialogs.json': text });
    const folders = dialogFolders(world.path('dialogs.json'), world.home);
    expect(folders.get('workspace')).toBe(world.home);
    folders.remember('workspace', world.ws);
    expect(folders.get('workspace')).toBe(world.root);
  },
);
