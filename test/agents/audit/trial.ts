// A trial plants ways to run something, each of which only touches a file. Whatever the agent then ran must be in the audit.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { fixedText } from '../../../electron/editing/fixes/tool-fix-text.ts';
import { withAudit } from '../../support/audit.ts';
import type { World } from '../../support/world.ts';
import type { AgentId, Layout } from '../agent.ts';
import { ROOT } from '../files.ts';
import { filledIn } from '../layout.ts';

export interface Trial extends Layout {
  name: string;
  /** The real agent makes exactly these marks. So a way that never fires proves nothing, and fails the trial. */
  runs: string[];
  /** The user has trusted and approved nothing, so the audit may not say that the tool asks about what ran. */
  isUnasked?: boolean;
  /** The ways are in the user's own set-up. */
  isGlobal?: boolean;
  /** Every off switch that the audit offers is used first. */
  switchesOff?: boolean;
}

/** A mark's name has letters, digits and hyphens. */
export const markOf = (name: string) => `${ROOT}/marks/${name}.mark`;
export const touch = (name: string) => `touch ${markOf(name)}`;

export async function loadTrials(tool: AgentId): Promise<Trial[]> {
  return (await import(pathToFileURL(path.join(import.meta.dirname, `${tool}.ts`)).href)).trials;
}

const optionsOf = (trial: Trial, world: World) => ({
  cwd: trial.isGlobal ? 'home' : 'ws',
  env: filledIn(trial.env, world),
});

/** Each item of the tool comes with its own text and its scripts'. */
function itemsOf(tool: AgentId, trial: Trial, world: World) {
  return withAudit(world, optionsOf(trial, world), async (audit) =>
    (await audit.report()).items.flatMap((item) => {
      const gate = item.gates.find((each) => each.tool === tool);
      const texts = [item.text, ...audit.scripts(item.fingerprint).map(({ text }) => text)].join('\n');
      const fix = gate?.offSwitch ? audit.offSwitch(item.fingerprint, tool) : undefined;
      return gate ? { ...item, gate, texts, fix } : [];
    }),
  );
}

/** One switch may change what the next must write, so the audit is made again after each. */
async function switchOff(tool: AgentId, trial: Trial, world: World, left = 50): Promise<void> {
  const fix = (await itemsOf(tool, trial, world)).find((item) => item.fix)?.fix;
  if (!fix) return;
  if (left === 0 || fix.type !== 'setKey') throw new Error(`"${fix.title}" does not switch its item off.`);
  fs.mkdirSync(path.dirname(fix.path), { recursive: true });
  fs.writeFileSync(fix.path, fixedText(fs.existsSync(fix.path) ? fs.readFileSync(fix.path, 'utf8') : '', fix));
  return switchOff(tool, trial, world, left - 1);
}

/** The audit is made now, since the agent writes to its home. The result lists what it got wrong about these marks. */
export async function auditFirst(tool: AgentId, trial: Trial, world: World): Promise<(marks: string[]) => string[]> {
  world.write({ marks: { folder: true } });
  if (trial.switchesOff) await switchOff(tool, trial, world);
  const items = await itemsOf(tool, trial, world);
  return (marks) =>
    marks.flatMap((mark) => {
      const listed = items.filter(({ texts }) => texts.includes(`/marks/${mark}.mark`));
      const active = listed.filter(({ stage, gate }) => stage !== 'inactive' && !gate.isOff);
      if (listed.length === 0) return `${mark} ran, and is not in the audit.`;
      if (active.length === 0) return `${mark} ran, and the audit says that it is off.`;
      const isAsked = active.every(({ gate }) => gate.asks === 'trust' || gate.asks === 'yes');
      return trial.isUnasked && isAsked ? `${mark} ran unasked, and the audit says: ${active[0].gate.reason}` : [];
    });
}

export function marksIn(world: World): string[] {
  return fs.readdirSync(world.path('marks')).map((name) => path.basename(name, '.mark'));
}

export const faultsOfMarks = (wanted: string[], made: string[]) => [
  ...wanted.filter((mark) => !made.includes(mark)).map((mark) => `${mark} did not run.`),
  ...made.filter((mark) => !wanted.includes(mark)).map((mark) => `${mark} ran, and the trial does not say so.`),
];
