import { each, testCases } from '../support/resolution.ts';

testCases({
  ...each(
    'a hint stays as it was typed',
    ['[a] [b]', '[file]', '[a,b]', '[x: y] <z>', '<file> [--all]', '{name}'],
    (hint) => ({
      files: { 'ws/.agents/commands/review.md': `---\nargument-hint: ${hint}\ndescription: Review\n---\nReview $1` },
      fields: { argumentHint: hint, description: 'Review', body: 'Review $1' },
    }),
  ),
  'a subfolder is part of the ID, and other keys are kept': {
    files: { 'ws/.agents/commands/git/push.md': '---\nallowed-tools: Bash(git:*)\n---\nPush' },
    manifest: { entries: [{ id: 'git:push', extra: { 'allowed-tools': 'Bash(git:*)' } }] },
  },
  'commands/ beats workflows/, and a workspace beats both of the global ones': {
    files: {
      'ws/.agents/commands/a.md': 'New',
      'ws/.agents/workflows/a.md': 'Old',
      'home/.agents/commands/b.md': 'Mine',
      'ws/.agents/workflows/b.md': 'Ours',
    },
    entries: [
      'effective workspace command a',
      'shadowed workspace command a',
      'shadowed global command b',
      'effective workspace command b',
    ],
    problems: ['info collision'],
    at: 'workflows/a.md',
  },
  'a clash with a skill is told': {
    files: {
      'ws/.agents/commands/pdf.md': 'Do',
      'ws/.agents/skills/pdf/SKILL.md': '---\nname: pdf\ndescription: PDFs\n---\n',
    },
    problems: ['warning collision'],
    at: 'commands/pdf.md',
    says: ['runs the skill'],
  },
  'a command needs a prompt': {
    files: { 'ws/.agents/commands/a.md': '' },
    status: 'invalid',
    problems: ['warning missing_field'],
  },
  'a name that cannot be typed': { files: { 'ws/.agents/commands/a b.md': 'Do' }, problems: ['warning invalid_value'] },
  'broken front matter in a workflow is a warning': {
    files: { 'ws/.agents/workflows/a.md': '---\ndescription: "x\n---\nDo' },
    status: 'invalid',
    problems: ['warning parse_error'],
  },
});
