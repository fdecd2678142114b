// A recording keeps what one version of a real tool did, with a line for each seed.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentId, Answer } from './agent.ts';

export const LEAST_SEEDS = 50;

interface Recorded {
  seed: number;
  version: string;
  /** This is the layout's hash, by which a changed generator is noticed. */
  layout: string;
  answer: Answer;
}

export const recordingOf = (tool: AgentId) => path.join(import.meta.dirname, 'recorded', `${tool}.jsonl`);

export function readRecording(file: string): Recorded[] {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : [];
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** The seed's earlier answer is replaced, and so are all answers of another version. */
export function record(file: string, added: Recorded): void {
  const kept = readRecording(file).filter(({ seed, version }) => seed !== added.seed && version === added.version);
  const lines = [...kept, added].sort((one, other) => one.seed - other.seed).map((each) => `${JSON.stringify(each)}\n`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, lines.join(''));
}
