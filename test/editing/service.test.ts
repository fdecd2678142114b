import { expect, test } from 'vitest';
import { formatHunks } from '../../electron/formats/diff.ts';
import { errorWithCode } from '../support/errors.ts';
import { LOCAL, server } from '../support/samples.ts';
import { editorOn } from './support.ts';

test('the window sees an edit as written and its undo masked, and a plan is applied only once', async () => {
  const key = `ghp_${'1234567890'.repeat(3)}abcdef`;
  const { world, ask, plan, apply } = editorOn(server({ command: 'old', env: { TOKEN: key } }));
  const path = world.path(LOCAL, 'mcp.json');
  const { text, revision } = await ask('edit.open', { path });
  const edit = await plan({ type: 'text', path, revision, text: text.replace('"old"', '"new"') });
  expect(formatHunks(edit.files[0].hunks)).toContain(key);

  const journalId = await apply(edit);
  await expect(apply(edit)).rejects.toThrow(errorWithCode('stale'));
  const shown = formatHunks((await plan({ type: 'undo', journalId })).files[0].hunks);
  expect(shown).toContain('"TOKEN": "***"');
  expect(shown).not.toContain(key);
});
