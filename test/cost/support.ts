import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../../electron/inspection/options.ts';
import { type CostInput, costsOf } from '../../electron/workspaces/context-cost.ts';
import { VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { scratchHost } from '../support/scratch.ts';
import { type Files, markdown, type World } from '../support/world.ts';

/** The input is what `dotdeck context` would have in `ws/`. */
export async function costInput(world: World, tools: readonly ViewedToolId[] = VIEWED_TOOL_IDS, assumeTrusted = false) {
  const host = scratchHost(world);
  const workspace = host.open();
  const activation = await workspace.refresh();
  const inspection = await inspectTools({
    ...inspectOptionsOf(activation.resolution.config, world.env),
    assumeTrusted,
  });
  const { signal } = new AbortController();
  const input: CostInput = { tools, inspection, activation, services: host.services, signal, keepsTokenizer: true };
  return { ...input, workspace };
}

export const costsIn = async (...args: Parameters<typeof costInput>) => costsOf(await costInput(...args));

export const SENTENCE = 'Plans, runs and reviews one kind of job. Use it when a request names that job or its files. ';

export function manySkills(folder: string, length: number, body = 'Follow these steps.'): Files {
  return Object.fromEntries(
    Array.from({ length }, (_, n) => [
      `${folder}/skills/job-${n}/SKILL.md`,
      markdown(`name: job-${n}\ndescription: Job ${n}. ${SENTENCE.repeat(2)}`, `# Job ${n}\n\n${body}`),
    ]),
  );
}
