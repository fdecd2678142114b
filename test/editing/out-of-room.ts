// This script applies a plan whose last file does not fit. The kernel's limit on file size starts once the journal is
// written, since the journal is larger than any file in it.
import { execFileSync } from 'node:child_process';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../electron/editing/plan/plan-builder.ts';

const [workspace, home] = process.argv.slice(2);

class JournalThenLimit extends Journal {
  override begin(plan) {
    const id = super.begin(plan);
    execFileSync('prlimit', [`--pid=${process.pid}`, '--fsize=8192']);
    return id;
  }
}

const builder = new PlanBuilder({ roots: [workspace], agentsFolders: [], workspace });
builder.writeText(`${workspace}/first`, 'New.');
builder.writeText(`${workspace}/sub/added`, 'New.');
builder.remove(`${workspace}/gone`);
builder.writeText(`${workspace}/last`, 'New.'.repeat(5000));
applyPlan(builder.toPlan('Too much'), new JournalThenLimit(home));
