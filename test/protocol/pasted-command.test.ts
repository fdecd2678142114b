import { expect, test } from 'vitest';
import { splitCommandLine } from '../../electron/protocol/readers/pasted-command.ts';
import { editorOn } from '../editing/support.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

test.each([
  ['npx -y @scope/server', ['npx', '-y', '@scope/server']],
  ['$ uvx  server \\ --root "My Notes" \'\'', ['uvx', 'server', '--root', 'My Notes', '']],
  ['srv --json \'{"a": 1}\' --name=“two words” a\\ b', ['srv', '--json', '{"a": 1}', '--name=two words', 'a b']],
  ['sh -c "a && b \\"c\\"" ${DIR:-my notes}', ['sh', '-c', 'a && b "c"', '${DIR:-my notes}']],
  ['C:\\Program Files\\nodejs\\npx.cmd -y C:\\notes', ['C:\\Program Files\\nodejs\\npx.cmd', '-y', 'C:\\notes']],
  ['srv \\\n  "a \\ b" \'c;\' # Starts it; or && not', ['srv', 'a \\ b', 'c;']],
  ['srv http://h/?a=1&b=2 Host=h;Port=1', ['srv', 'http://h/?a=1&b=2', 'Host=h;Port=1']],
  ['~/My Tools/srv', ['~/My Tools/srv']],
  ['~/My Tools/srv --stdio', ['~/My Tools/srv', '--stdio']],
])('%s is split', (line, words) => {
  const world = scratchWorld({ 'home/My Tools/srv': '' });
  const { command, args } = splitCommandLine(line, world.ws, world.home);
  expect([command, ...args]).toEqual(words);
});

test.each([
  ['srv "open', 'not closed'],
  ['cd tools && ./srv', 'No shell'],
  ['cd tools; ./srv', 'No shell'],
  ['make&&./srv', 'No shell'],
  ['A=1', 'no program'],
])('%s is refused', (line, message) => {
  expect(() => splitCommandLine(line, '/', '/')).toThrow(errorWithCode('invalid_value', message));
});

test('a pasted command line makes a whole server, with a variable for its secret', async () => {
  const { make, resolution } = editorOn();
  const values = { id: 'docs', command: 'API_KEY=k3y-7f3a9c1e5b npx -y docs', args: 'a b' };
  await make({ type: 'create', kind: 'mcp-server', layer: 'workspace', values }, true);
  expect((await resolution()).entries[0].fields).toMatchObject({
    command: 'npx',
    args: ['-y', 'docs', 'a b'],
    env: { API_KEY: '${API_KEY}' },
  });
});
