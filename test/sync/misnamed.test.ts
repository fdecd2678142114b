import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { createContext } from '../../electron/sync/context.ts';
import { misnamedEntryFinder } from '../../electron/sync/misnamed.ts';
import { scratchWorld } from '../support/scratch.ts';

const HOOK = { Stop: [{ command: 'date' }] };

async function whyMissing(kind, id, files) {
  const inFolder = Object.entries(files).map(([name, content]) => [`ws/.agents/${name}`, content]);
  const world = scratchWorld(Object.fromEntries(inFolder));
  const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
  const input = { resolution, approvals: [], env: {}, lookUp: () => undefined };
  return misnamedEntryFinder(createContext(input, 'workspace'))({ kind, id });
}

test.each([
  ['rule', 'api', { 'rule/api.md': 'x' }, 'Name it rules'],
  ['rule', 'api', { 'rules.bak/api.md': 'x', 'rules/other.md': 'x' }, 'Name it rules'],
  ['rule', 'api', { 'rules/api.txt': 'x' }, 'gives no rule'],
  ['rule', 'backend-api', { 'rules/backend/api.md.txt': 'x' }, 'gives no rule'],
  ['rule', 'api', { rules: '../docs/rules' }, 'where a folder should be'],
  ['rule', 'api', { rules: { link: '../gone' } }, 'leads to nothing'],
  ['command', 'git:push', { 'workflow/git/push.md': 'x', 'commands/a.md': 'x' }, 'Name it workflows'],
  ['command', 'go', { 'commands/go.toml': 'x' }, 'gives no command'],
  ['hook', 'guard', { 'hooks.json': '{ "guard": ' }, 'not valid JSON'],
  ['hook', 'guard', { 'hooks.json': '' }, 'is empty'],
  ['hook', 'guard', { 'hooks.json': { json: [{ guard: HOOK }] } }, 'gives no hooks'],
  ['hook', 'guard', { 'hooks.json': { json: { ...HOOK, other: HOOK } } }, 'is in no hook'],
  ['hook', 'guard', { 'hooks.json': { json: { hooks: { guard: HOOK } } } }, 'not as an object at the top'],
  ['hook', 'guard', { 'hook.json': { json: { guard: HOOK } } }, 'hook.json is not read'],
  ['hook', 'guard', { 'hooks.jsonc': '{ "guard": ' }, 'hooks.jsonc is not read'],
  ['hook', 'guard', { 'hooks/hooks.json': { json: { guard: HOOK } } }, 'is not read'],
])('the %s %s does not pass for deleted (%#)', async (kind, id, files, why) => {
  expect(await whyMissing(kind, id, files)).toContain(why);
});

test.each([
  ['rule', 'api', { 'rules/notes.txt': 'x', 'rules/api.md~': 'x', 'rules/broken.md': '---\n', 'rules.md': 'x' }],
  ['command', 'go', { 'commands/lib/go.sh': 'x', 'workflow-notes/a.md': 'x' }],
  ['hook', 'guard', { 'hooks/guard.sh': 'x' }],
  ['hook', 'guard', { 'hooks.json': { json: { $schema: 'x', guard: {} } } }],
])('the %s %s is deleted, beside files that are no entries (%#)', async (kind, id, files) => {
  expect(await whyMissing(kind, id, files)).toBeUndefined();
});
