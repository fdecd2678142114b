import { markdown } from '../../support/world.ts';
import { touch } from '../audit/trial.ts';
import type { Trial } from './trial.ts';

const KEY = "of what the user typed after the command's name";
const FIX = markdown(
  'description: ZZ fixes an issue.\nargument-hint: "[issue] [branch]"',
  'Fix <$1> on <$2>, for $1.50 or \\$2. All: <$ARGUMENTS>',
);

const withArguments = (folder: string): Omit<Trial, 'name'> => ({
  files: { [`${folder}/.agents/commands/git/fix.md`]: FIX },
  prompt: '/git:fix 17 main',
  byTool: {
    'claude-code': { once: ['Fix <17> on <main>, for $1.50 or $2. All: <17 main>'] },
    opencode: { prompt: '/git/fix 17 main', once: ['Fix <17> on <main>, for $ 1.50 or $ 2. All: <17 main>'] },
    gemini: { once: ['Fix <$1> on <$2>, for $1.50 or \\$2. All: <17 main>', `$2 is word 2 ${KEY}, which is: 17 main`] },
    codex: { prompt: '$git-fix 17 main', once: ['$git-fix 17 main', 'Fix <$1> on <$2>', `$2 is word 2 ${KEY}.`] },
  },
});

/** The user lets each tool run the lines, which no export does. */
const ALLOWING = {
  'home/.claude/settings.json': { json: { permissions: { allow: ['Bash'] } } },
  'home/.gemini/policies/all.toml': '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n',
};

export const trials: Trial[] = [
  { name: "a workspace's command gets its arguments", ...withArguments('ws') },
  { name: "the user's command gets its arguments", scope: 'global', ...withArguments('home') },
  {
    name: 'the model is not offered the skill that stands for a command',
    tools: ['codex', 'opencode'],
    team: ['codex'],
    files: { 'ws/.agents/commands/fix.md': FIX },
    never: ['ZZ fixes', 'Fix <'],
  },
  {
    name: 'a shell line runs, and text that looks like one does not',
    tools: ['claude-code', 'gemini', 'opencode'],
    files: {
      ...ALLOWING,
      'ws/.agents/commands/look.md': [
        `Now: !\`${touch('line')} && expr 6001 + 1\``,
        `Wow!\`${touch('glued')}\` and !{${touch('braces')}} and \`\`\`!${touch('fence')}\`\`\``,
      ].join('\n'),
    },
    prompt: '/look',
    once: ['Now: 6002'],
    runs: ['line'],
  },
  {
    name: 'an argument stays a word of its shell line',
    tools: ['claude-code', 'gemini', 'opencode'],
    files: {
      ...ALLOWING,
      'ws/.agents/commands/say.md': markdown('description: Says.', 'A !`echo $ARGUMENTS` B !`echo "$ARGUMENTS"`'),
    },
    prompt: `/say hello; ${touch('argument')}`,
    once: ['A (run `echo hello; touch'],
    byTool: { gemini: { once: ['A hello; touch', 'B (run `echo "hello; touch'] } },
  },
  {
    name: "Claude Code's named and numbered arguments mean the same in another tool",
    tools: ['claude-code', 'opencode'],
    files: {
      'ws/.agents': { folder: true },
      'ws/.claude/commands/move.md': markdown(
        'description: Moves.\narguments: [what]',
        'Move <$what> from <$1> to <$ARGUMENTS[2]>.',
      ),
    },
    before: (sync) => sync.import('claude-code'),
    prompt: '/move bed attic cellar',
    once: ['Move <bed> from <attic> to <cellar>.'],
  },
  {
    name: 'a file that is named with @ arrives',
    tools: ['claude-code', 'gemini', 'opencode'],
    files: { 'ws/.agents/commands/read.md': 'Follow @docs/guide.md.', 'ws/docs/guide.md': 'ZZ guide\n' },
    prompt: '/read',
    once: ['ZZ guide'],
  },
];
