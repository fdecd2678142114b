import type { Item } from '../../../shared/chat.ts';
import type { Run } from '../run.ts';
import type { AgentSetup } from '../setup.ts';
import { visibleItems } from './history.ts';
import type { Endpoint } from './model/endpoint.ts';

/** One agent at work in one thread of the transcript: the lead's, or one delegation's. */
export interface RunningAgent {
  run: Run;
  setup: AgentSetup;
  parentId: number | null;
  endpoint: Endpoint;
  /** The notice tells the user why the model is not the one that was asked for. */
  modelNotice?: string;
}

export const modelNameOf = ({ endpoint: { model } }: RunningAgent) => `${model.provider}/${model.model}`;

/** What the model still sees. */
export const itemsOf = ({ run, parentId }: RunningAgent): Item[] => visibleItems(run.transcript.itemsUnder(parentId));

/** Adds a notice, which only the user sees. */
export function notify(
  { run, parentId }: { run: Pick<Run, 'transcript'>; parentId: number | null },
  text: string,
): void {
  run.transcript.add({ type: 'notice', parentId, level: 'info', text });
}

export function notifyOnce(agent: RunningAgent, text: string): void {
  const items = agent.run.transcript.itemsUnder(agent.parentId);
  if (!items.some((item) => item.type === 'notice' && item.text === text)) notify(agent, text);
}
