import { EXPORTABLE } from '../../sync/support.ts';
import type { Trial } from './trial.ts';

const LAYOUTS: Record<string, Trial['files']> = {
  'no file yet': {},
  'text of their own in AGENTS.md and CLAUDE.md': { 'ws/AGENTS.md': 'Shared.\n', 'ws/CLAUDE.md': 'Own.\n' },
  'a .claude/CLAUDE.md, and a GEMINI.md that imports AGENTS.md': {
    'ws/.claude/CLAUDE.md': 'Own.\n',
    'ws/GEMINI.md': '@AGENTS.md\n',
  },
};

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
  ...Object.entries(LAYOUTS).map(([name, files]) => ({
    name: `the text arrives once in a team of six, with ${name}`,
    team: [...EXPORTABLE],
    files: { 'ws/.agents/agents.md': 'Indent with ZZ tabs.\n', ...files },
    once: ['ZZ tabs'],
  })),
  {
    name: 'near copies that adopt has joined arrive once in a team of six',
    team: [...EXPORTABLE],
    files: {
      'ws/AGENTS.md': 'Indent with ZZ tabs.\n\nZZ shared.\n',
      'ws/CLAUDE.md': 'Indent with ZZ tabs.\n\n@docs/RULES.md\n',
      'ws/docs/RULES.md': 'ZZ imported.\n',
      'ws/GEMINI.md': 'Indent with ZZ tabs.\n\nZZ own.\n',
      'ws/.github/copilot-instructions.md': 'ZZ shared.\n\nZZ editor.\n',
    },
    before: (sync) => sync.adopt(),
    once: ['ZZ tabs', 'ZZ shared', 'ZZ imported', 'ZZ own', 'ZZ editor'],
  },
];
