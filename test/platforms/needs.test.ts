import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { whySkipped } from './needs.ts';

const SOURCE = `import { test } from 'vitest';
const FILES = { 'ws/pipe': { pipe: true } };
function setUp() {
  return scratchWorld(FILES);
}
test('plain', () => {
  // It needs no chmod.
});
test.each([1, 2])('through a helper', () => {
  setUp();
});
test('signals', () => child.kill('SIGTERM'));
test('limits', () => execFileSync('prlimit'));
test('tray', () => startDesktop(world));
`;

test.each([
  ['linux', [undefined, undefined, undefined, undefined, undefined]],
  ['darwin', [undefined, undefined, undefined, '/proc', 'X11']],
  ['win32', [undefined, 'named pipes', 'POSIX signals', '/proc', 'X11']],
])('on %s, a test is skipped for what it or its helpers use', (platform, reasons) => {
  const file = scratchWorld({ 'a.test.ts': SOURCE }).path('a.test.ts');
  expect([6, 9, 12, 13, 14].map((line) => whySkipped(file, line, platform))).toEqual(
    reasons.map((reason) => reason && expect.stringContaining(reason)),
  );
});
