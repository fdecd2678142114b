import { expect, test } from 'vitest';
import { KIND_IDS, KINDS } from '../../shared/kinds.ts';
import { config } from '../support/resolution.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { itemsOf } from '../support/trust.ts';

const markdown = (word) => `---\nname: a\ndescription: Does a.\nintervalMinutes: 60\n---\nSay ${word}.`;

/** A kind that is not here has a Markdown file. A new JSON kind fails until it gets a sample. */
const JSON_SAMPLES = {
  hook: (word) => ({ a: { Stop: [{ command: word }] } }),
  'mcp-server': (word) => ({ mcpServers: { a: { command: word } } }),
  'model-preset': (word) => ({ presets: { a: { provider: 'openai', model: 'm', baseUrl: `https://${word}.test` } } }),
};

/** Only a command's shell lines need an approval. */
const commandText = (word) => `Say !\`echo ${word}\`.`;

function sample(kind, word) {
  const { file } = KINDS[kind];
  const text =
    kind in JSON_SAMPLES
      ? JSON.stringify(JSON_SAMPLES[kind](word))
      : (kind === 'command' ? commandText : markdown)(word);
  return { [file ? `ws/.agents/${file.replace('*', 'a')}` : 'ws/AGENTS.md']: text };
}

test.each(KIND_IDS)("a repository's %s is trusted just as far as its row says", async (kind) => {
  const world = scratchWorld({
    ...config('[agent]', 'delegation = true'),
    'ws/.agents/tasks/nightly/task.md': '---\nintervalMinutes: 60\n---\nTidy up.',
    ...sample(kind, 'one'),
  });
  const workspace = scratchHost(world).open();
  const isIt = (entry) => entry.kind === kind && entry.id !== 'nightly';
  const taskVersion = async () => {
    const { fingerprint, details } = await workspace.approvals.show({ kind: 'task', id: 'nightly' });
    return `${fingerprint} ${details}`;
  };

  const { entries, resolution } = await workspace.refresh();
  expect(resolution.entries.find(isIt)?.status).toBe('effective');
  const [item, before] = [(await itemsOf(workspace)).find(isIt), await taskVersion()];
  world.write(sample(kind, 'two'));
  const changedItem = (await itemsOf(workspace)).find(isIt);

  const { trust } = KINDS[kind];
  expect({
    isUsedUnasked: entries.some(isIt),
    hasOwnFingerprint: item?.fingerprint !== changedItem?.fingerprint,
    changesTasks: before !== (await taskVersion()),
  }).toEqual({
    // A command is sent meanwhile, with its lines marked as not run.
    isUsedUnasked: trust !== 'own-approval' || kind === 'command',
    hasOwnFingerprint: trust === 'own-approval',
    changesTasks: trust === 'task-approval',
  });
});
