import { expect, test } from 'vitest';
import { each, inspect, testCases } from '../support/resolution.ts';

const ws = (value) => ({ 'ws/.agents/hooks.json': typeof value === 'string' ? value : JSON.stringify(value, null, 1) });
const global = (value) => ({ 'home/.agents/hooks.json': JSON.stringify(value) });
const guard = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: './check', timeout: 10 }] }] };
const handler = (keys, event = 'Stop') => ws({ guard: { [event]: [{ command: './check', ...keys }] } });
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

testCases({
  'nested and flat handlers are read': {
    files: ws({ guard: { enabled: true, ...guard, Stop: [{ command: 'date', async: true }] } }),
    status: 'effective',
    fields: {
      handlers: [
        { event: 'PreToolUse', matcher: 'Bash', type: 'command', command: './check', timeout: 10 },
        { event: 'Stop', matcher: null, type: 'command', command: 'date', timeout: null, extra: { async: true } },
      ],
    },
  },
  "two files in Claude Code's shape both count": {
    files: { ...global({ hooks: guard }), ...ws({ hooks: guard }) },
    entries: ['effective global hook hooks', 'effective workspace hook hooks'],
  },
  'a named hook replaces the global one': {
    files: { ...global({ guard }), ...ws({ guard }) },
    entries: ['shadowed global hook guard', 'effective workspace hook guard'],
  },
  ...each('a workspace cannot switch a global hook off', [{ enabled: false }, { ...guard, disabled: true }], (off) => ({
    files: { ...global({ guard }), ...ws({ guard: off }) },
    entries: ['effective global hook guard', 'disabled workspace hook guard'],
    problems: ['warning collision'],
  })),
  ...each('an empty hook replaces nothing', [{}, { PreToolUse: [] }, { PreToolUse: [{ hooks: [] }] }], (empty) => ({
    files: { ...global({ guard }), ...ws({ guard: empty }) },
    entries: ['effective global hook guard'],
    problems: ['info nothing_loaded'],
  })),
  ...each(
    'a file of another shape is a warning',
    [
      ['pre-commit: lint', [], ['parse_error']],
      ['a\0', [], ['io_error']],
      [{ guard: { Stop: [{ hooks: [{ hooks: [] }] }] } }, ['invalid workspace hook guard'], ['invalid_value']],
      [[{ command: 'x' }], [], ['nothing_loaded']],
      [guard, [], ['nothing_loaded']],
      [{ hooks: [{ on: 'save', run: 'x' }] }, ['invalid workspace hook hooks'], ['invalid_value']],
      [{ lint: { run: 'x', files: ['a'] } }, ['invalid workspace hook lint'], ['invalid_value']],
      [
        { version: 1, hooks: { stop: [{ command: 'x' }] } },
        ['invalid workspace hook hooks'],
        ['invalid_value', 'unknown_field'],
      ],
      [{ $schema: 'x', guard }, ['effective workspace hook guard'], ['unknown_field']],
      [{ guard, Guard: guard }, ['invalid workspace hook guard', 'invalid workspace hook guard'], ['duplicate_id']],
      [{ guard: { Stop: { command: 'x' } } }, ['invalid workspace hook guard'], ['invalid_value']],
      [{ guard: { Stop: ['x'] } }, ['invalid workspace hook guard'], ['invalid_value']],
    ],
    ([value, entries, codes]) => ({ files: ws(value), entries, problems: codes.map((code) => `warning ${code}`) }),
  ),
  ...each(
    'a handler is checked',
    [
      [{ timeout: 30000 }, 'effective', 'warning long_timeout'],
      [{ timeout: '10' }, 'invalid', 'warning invalid_value'],
      [{ matcher: '*.ts' }, 'effective', 'warning invalid_value'],
      [{ matcher: ['Bash'] }, 'invalid', 'warning invalid_value'],
      [{ matcher: 'run_command' }, 'effective', 'info unresolved_reference'],
      [{ matchers: 'Bash' }, 'effective', 'warning unknown_field'],
      [{ command: ' ' }, 'invalid', 'warning missing_field'],
      [{ type: 'Command' }, 'invalid', 'warning invalid_value'],
      [{ type: 'prompt' }, 'effective', 'info unknown_field'],
    ],
    ([keys, status, problem]) => ({ files: handler(keys), status, problems: [problem] }),
  ),
  'a file past its limit is not read': {
    files: handler({ command: 'a'.repeat(270_000) }),
    entries: [],
    problems: ['warning limit_exceeded'],
  },
  'an hour is an ordinary timeout': { files: handler({ timeout: 3600 }), status: 'effective' },
  'an unknown event is kept': {
    files: handler({}, 'PreInvocation'),
    manifest: { entries: [{ status: 'effective', fields: { handlers: [{ event: 'PreInvocation' }] } }] },
    problems: ['info unknown_field'],
  },
  ...each('a near miss of an event gets a suggestion', ['preToolUse', 'PreTolUse', 'pre_tool_use'], (event) => ({
    files: handler({}, event),
    problems: ['warning unknown_field'],
    says: ['"PreToolUse"?'],
    at: 'hooks.json:3',
  })),
});

test.each([
  { command: `curl -H "Authorization: Bearer ${TOKEN}" localhost` },
  { type: 'http', url: 'http://localhost', headers: { Authorization: `Bearer ${TOKEN}` } },
  { env: { GITHUB_TOKEN: TOKEN } },
  { windows: `check.exe --token ${TOKEN}` },
])('a literal secret is pointed out and masked: %j', async (keys) => {
  const manifest = await inspect(handler(keys));
  expect(manifest.diagnostics.map(({ code }) => code)).toContain('literal_secret');
  expect(JSON.stringify(manifest)).not.toContain(TOKEN);
});
