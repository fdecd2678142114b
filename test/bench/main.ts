// `npm run bench -- [NAME…] [--repeats N]` runs the named benchmarks, or all, and prints Markdown.
import os from 'node:os';
import { parseArgs } from 'node:util';
import { longChat } from './chat.ts';
import { check1000, check10000 } from './check.ts';
import { diffLarge, diffSmall } from './diff.ts';
import { exporting } from './export.ts';
import { growth } from './growth.ts';
import { inspectAll } from './inspect.ts';
import { knowledgeSearch } from './knowledge.ts';
import { launch, memory } from './launch.ts';
import { largeWorkspace, largeWorkspaceAsTools } from './layers.ts';
import { oneSave } from './save.ts';
import { scheduler } from './scheduler.ts';
import { fileSearch } from './search.ts';
import { addingSkills } from './skills.ts';
import { type Benchmark, runBenchmark } from './support/measure.ts';
import { formatResult } from './support/report.ts';
import { processorTicks, stolenPercent } from './support/steal.ts';
import { claudeCodeUsage, codexUsage } from './usage.ts';
import { watching } from './watch.ts';

const BENCHMARKS: Record<string, Benchmark> = {
  'check-1000': check1000,
  'check-10000': check10000,
  inspect: inspectAll,
  diff: diffLarge,
  'diff-small': diffSmall,
  export: exporting,
  skills: addingSkills,
  save: oneSave,
  launch,
  memory,
  layers: largeWorkspace,
  'layers-tools': largeWorkspaceAsTools,
  chat: longChat,
  knowledge: knowledgeSearch,
  scheduler,
  growth,
  search: fileSearch,
  watch: watching,
  usage: claudeCodeUsage,
  'usage-codex': codexUsage,
};

const { values, positionals } = parseArgs({ options: { repeats: { type: 'string' } }, allowPositionals: true });
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
const repeats = values.repeats === undefined ? undefined : Number(values.repeats);
if (!names.every((name) => Object.hasOwn(BENCHMARKS, name)) || !/^[1-9]\d*$/.test(values.repeats ?? '1')) {
  console.error(`Usage: npm run bench -- [${Object.keys(BENCHMARKS).join('|')}]… [--repeats N]`);
  process.exit(2);
}

const size = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, ${size}, ${os.type()}, Node ${process.version}`);
for (const name of names) {
  const benchmark = BENCHMARKS[name];
  const before = processorTicks();
  const result = await runBenchmark(benchmark, repeats ?? benchmark.repeats);
  console.log(`\n### ${name}: ${benchmark.title}\n\n${formatResult(result, benchmark.targets(result))}`);
  if (before) console.log(`\nThe host withheld ${stolenPercent(before)}% of the processor time that was wanted.`);
}
