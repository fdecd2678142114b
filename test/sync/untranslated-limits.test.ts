import fs from 'node:fs';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../electron/protocol/fingerprint.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

const OWN = 'ws/.agents/agents/a/agent.md';
const COPY = 'ws/.claude/agents/a.md';
const agent = (line) => markdown(`name: a\ndescription: Looks.\n${line}`, 'Look.');

test('the names that release 0.1.0 left untranslated are translated by the next export', async () => {
  const tools = 'Read, shell(git diff *), docs.lookup';
  const world = scratchWorld({
    [OWN]: agent(`tools: ${tools}`),
    [COPY]: agent(`tools: ${tools}`),
    'ws/.agents/mcp.json': servers({ docs: { command: 'x' } }),
  });
  const record = fingerprintOf({ description: 'Looks.', prompt: 'Look.', tools });
  world.write({ 'app/exports.json': { json: { [`agent:a:${world.path(COPY)}`]: record } } });
  await syncIn(world).export(['claude-code']);
  expect(world.read(COPY)).toContain('tools: Read, Bash(git diff *), mcp__docs__lookup');
});

test("a denial in Dotdeck's own words does not hold in Claude Code, copied or linked", async () => {
  const text = agent('disallowedTools: shell, write_file');
  const world = scratchWorld({ [OWN]: text, [COPY]: text });
  const stateOf = async () => (await syncIn(world).cell('a', 'claude-code'))?.state;
  expect(await stateOf()).toBe('drifted');
  world.remove(COPY);
  fs.symlinkSync(world.path(OWN), world.path(COPY));
  expect(await stateOf()).toBe('inexpressible');
});
