// A trial of cost, use or switching off is a short program, which runs the real agent and the built command as often as
// it needs. Each file in this folder that exports `trials` is tried.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { World } from '../../support/world.ts';
import type { AgentId, Layout, Run } from '../agent.ts';

export interface Bench {
  tool: AgentId;
  /** The world is removed after the trial. Its `ws` is a repository that the tool trusts. */
  build(files: Layout['files']): World;
  /** The turn starts in `ws` unless `cwd` says otherwise. It throws if the tool made no request. */
  turn(world: World, turn?: Partial<Omit<Layout, 'files'>>): Promise<Run>;
  /** The text is printed with the trial's verdict, as a measured figure is. */
  report(text: string): void;
}

export interface Trial {
  name: string;
  /** The trial is for these agents. The default is all four. */
  tools?: AgentId[];
  /** The result lists the faults. What it throws is a fault too, so `node:assert` serves. */
  run(bench: Bench): Promise<string[] | undefined>;
}

export async function loadContextTrials(tool: AgentId): Promise<Trial[]> {
  const all: Trial[] = [];
  for (const name of fs.readdirSync(import.meta.dirname).sort()) {
    if (!name.endsWith('.ts') || name.endsWith('.test.ts')) continue;
    const { trials = [] } = await import(pathToFileURL(path.join(import.meta.dirname, name)).href);
    for (const trial of trials as Trial[])
      if (trial.tools?.includes(tool) ?? true) all.push({ ...trial, name: `${path.parse(name).name}: ${trial.name}` });
  }
  return all;
}
