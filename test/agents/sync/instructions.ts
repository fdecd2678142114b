import type { Trial } from './trial.ts';

export const trials: Trial[] = [
  {
    name: "the workspace's text arrives once",
    files: { 'ws/.agents/agents.md': 'Indent with ZZ tabs.\n' },
    once: ['ZZ tabs'],
  },
  {
    name: "the user's text arrives once",
    scope: 'global',
    files: { 'home/.agents/agents.md': 'Indent with ZZ tabs.\n' },
    once: ['ZZ tabs'],
  },
];
