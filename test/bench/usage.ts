import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { CLI, markdown } from '../support/world.ts';
import { type Benchmark, nodeProcess } from './support/measure.ts';
import { SKILLS, type WrittenTool, writeTranscripts } from './support/transcripts.ts';

const FIRST = '`dotdeck context --json`, the first look';
const SECOND = 'The second look';
const GREP = '`grep -c`';
const BYTES = 2e9;

function usageOf(tool: WrittenTool, skillFolder: string, pattern: string): Benchmark {
  return {
    title: `2 GB of transcripts of ${tool}, whole process`,
    repeats: 7,
    prepare(world) {
      for (const name of SKILLS)
        world.write({ [`ws/${skillFolder}/${name}/SKILL.md`]: markdown(`name: ${name}\ndescription: Does a job.`) });
      const { files, skillUses } = writeTranscripts(world, tool, BYTES);
      const look = nodeProcess(world, [CLI, 'context', '--as', tool, '--json'], (output) => {
        const { examined, entries } = JSON.parse(output);
        const uses = entries.reduce((sum, entry) => sum + (SKILLS.includes(entry.id) ? entry.uses : 0), 0);
        return examined.sessions === files.length && uses === skillUses;
      });
      return {
        [FIRST]() {
          fs.rmSync(world.path('app/usage'), { recursive: true, force: true });
          return look();
        },
        [SECOND]: look,
        [GREP]() {
          const start = performance.now();
          // The counts go to a pipe, because grep stops at the first match when they go to /dev/null.
          const counts = execFileSync('grep', ['-c', pattern, ...files], { encoding: 'utf8' });
          const ms = performance.now() - start;
          if (counts.trim().split('\n').length !== files.length) throw new Error('grep did not count every file.');
          return { ms };
        },
      };
    },
    targets: (result) => [
      { label: 'Times as long as `grep -c`', value: result[FIRST].ms / result[GREP].ms, atMost: 3 },
      { label: 'Peak memory, in MB', value: result[FIRST].megabytes ?? Number.NaN, atMost: 200 },
    ],
  };
}

export const claudeCodeUsage = usageOf('claude-code', '.claude/skills', '"name":"Skill"');
export const codexUsage = usageOf('codex', '.agents/skills', 'SKILL.md');
