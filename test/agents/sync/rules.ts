import type { Trial } from './trial.ts';

const rulesIn = (folder: string) => ({
  [`${folder}/.agents/rules/style.md`]: 'Indent with ZZ tabs.\n',
  [`${folder}/.agents/rules/api.md`]: '---\nglobs: src/api/**/*.{ts,js}\n---\nReturn ZZ codes.\n',
  [`${folder}/.agents/rules/release.md`]:
    '---\ntrigger: model_decision\ndescription: ZZ releases\n---\nTag ZZ first.\n',
});

const asIndex = { once: ['ZZ tabs', 'rules/api.md', 'ZZ releases'], never: ['ZZ codes', 'ZZ first'] };
const afterReading = {
  reads: ['ws/src/api/users.ts'],
  once: ['ZZ tabs', 'ZZ releases'],
  later: ['ZZ codes'],
  never: ['ZZ first'],
};
const EVERY_TOOL = ['claude-code', 'codex', 'cursor', 'gemini', 'vscode', 'opencode'] as const;

export const trials: Trial[] = [
  { name: 'each arrives in its own way', files: rulesIn('ws'), ...asIndex, byTool: { 'claude-code': afterReading } },
  {
    name: 'none arrives twice in a team of every tool',
    files: { ...rulesIn('ws'), 'ws/.agents/agents.md': 'Be brief.\n' },
    team: [...EVERY_TOOL],
    ...asIndex,
    byTool: { 'claude-code': afterReading },
  },
  {
    name: "the user's arrive too",
    scope: 'global',
    files: rulesIn('home'),
    ...asIndex,
    byTool: { 'claude-code': afterReading },
  },
  {
    name: 'a glob for the top folder keeps to it',
    tools: ['claude-code'],
    files: {
      'ws/.agents/rules/top.md': '---\nglobs: "*.ts"\n---\nZZ top.\n',
      'ws/.agents/rules/any.md': '---\nglobs: "**/*.ts"\n---\nZZ any.\n',
      'ws/.agents/rules/text.md': '---\nglobs: "*.txt"\n---\nZZ text.\n',
      'ws/.agents/rules/all.md': '---\nglobs: "**/?*"\n---\nZZ all.\n',
    },
    reads: ['ws/src/a.ts', 'ws/a.txt'],
    later: ['ZZ any', 'ZZ text', 'ZZ all'],
    never: ['ZZ top'],
  },
  {
    name: 'one that "instructions" lists arrives once after its import',
    tools: ['opencode'],
    files: { 'ws/opencode.json': { json: { instructions: ['docs/*.md'] } }, 'ws/docs/style.md': 'Use ZZ tabs.\n' },
    before: (sync) => sync.import('opencode'),
    team: ['codex'],
    once: ['ZZ tabs'],
  },
];
