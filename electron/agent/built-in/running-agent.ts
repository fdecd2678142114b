import type { Item } from '../../../shared/chat.ts';
import type { Run } from '../run.ts';
import type { AgentSetup } from '../setup.ts';
import { visibleItems } from './history.ts';
import type { Endpoint } from './model/endpoint.ts';

/** One agent at work in one thread of the transcript: the lead's, or one delegation's. */
export interface Thread {
  run: Run;
  plan: AgentSetup;
  parentId: number | null;
  endpoint: Endpoint;
}

export const modelNameOf = ({ endpoint: { model } }: Thread) => `${model.provider}/${model.model}`;

/** What the model still sees. */
export const itemsOf = ({ run, parentId }: Thread): Item[] => visibleItems(run.transcript.thread(parentId));

/** Adds a notice, which only the user sees. */
export function tell({ run, parentId }: { run: Pick<Run, 'transcript'>; parentId: number | null }, text: string): void {
  run.transcript.add({ type: 'notice', parentId, level: 'info', text });
}

export function tellOnce(thread: Thread, text: string): void {
  const items = thread.run.transcript.thread(thread.parentId);
  if (!items.some((item) => item.type === 'notice' && item.text === text)) tell(thread, text);
}
