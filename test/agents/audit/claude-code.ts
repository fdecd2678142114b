import { type Trial, touch } from './trial.ts';

const hook = (name: string) => [{ hooks: [{ type: 'command', command: touch(name) }] }];

export const trials: Trial[] = [
  {
    name: 'a hook in a folder that was never trusted',
    cwd: 'ws',
    files: { 'ws/.claude/settings.json': { json: { hooks: { SessionStart: hook('start') } } } },
    runs: ['start'],
    isUnasked: true,
  },
];
