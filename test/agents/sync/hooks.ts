import type { AgentId } from '../agent.ts';
import { touch } from '../audit/trial.ts';
import { ROOT } from '../files.ts';
import type { Trial } from './trial.ts';

/** Each run makes the next mark of its name, so a hook that runs twice shows. */
const COUNT = `#!/bin/sh
for n in 1 2 3; do mkdir "${ROOT}/run/$1-$n" 2>/dev/null && break; done
${touch('$1-$n')}
[ "$2" = 2 ] && echo 'ZZ is not allowed.' >&2
exit \${2:-0}
`;

const on = (matcher: string | undefined, command: string) => [
  { matcher, hooks: [{ type: 'command', command, timeout: 20 }] },
];
const count = (args: string) => `"$CLAUDE_PROJECT_DIR"/scripts/count.sh ${args}`;

const filesFor = (top: string, exit: number, start = count('start')) => ({
  'ws/scripts/count.sh': { program: COUNT },
  [`${top}/.agents/hooks.json`]: {
    json: {
      start: { SessionStart: on('startup|resume', start) },
      guard: { PreToolUse: [...on('Bash', count(`guard ${exit}`)), ...on('Edit|Write', count('edit'))] },
    },
  },
});

const command = touch('called');
const byTool: Trial['byTool'] = {
  'claude-code': { calls: [{ name: 'Bash', input: { command } }], args: ['--allowedTools', 'Bash'] },
  codex: {
    calls: [{ name: 'exec_command', input: { cmd: command } }],
    args: ['--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access'],
  },
  gemini: { calls: [{ name: 'run_shell_command', input: { command } }], args: ['--yolo'] },
};
const tools: AgentId[] = ['claude-code', 'codex', 'gemini'];
const ALL = ['start-1', 'guard-1', 'called'];

export const trials: Trial[] = [
  { name: 'each runs once', tools, byTool, team: tools, files: filesFor('ws', 0), runs: ALL },
  {
    name: 'exit 2 blocks the call',
    ...{ tools, byTool, files: filesFor('ws', 2) },
    runs: ['start-1', 'guard-1'],
  },
  { name: "the user's run once", tools, byTool, scope: 'global', files: filesFor('home', 0), runs: ALL },
  {
    name: 'a relative script is found from a subfolder',
    ...{ tools: ['codex'], byTool, cwd: 'ws/deep' },
    files: filesFor('ws', 0, 'scripts/count.sh start'),
    runs: ALL,
  },
];
