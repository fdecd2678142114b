// These functions fill a layout for Claude Code with instructions, imports and rules.
import path from 'node:path';
import type { Files } from '../../support/world.ts';
import { instructions, linkTo, ROOT, tail } from '../files.ts';
import { type Draft, savedAs } from './claude-code-draft.ts';

const { dirname, relative } = path.posix;

/** Each puts an import where `%` stands. About half of these places count. */
const SURROUNDINGS = [
  ...['%', '%', '%', '%', 'See % for more.', '- %', '1. Read %', '> %', '# %', '**%**', '[%](url)', '%#part'],
  ...['`%`', '`cat % now`', '- `cat % now`', '```\n%\n```', '~~~md\n%\n~~~', '    %', '- Step\n\n    %'],
  ...['<!-- % -->', 'Text <!-- % -->', '<!-- Note --> %', '<details>\n%\n</details>', '<details>\n\n%\n\n</details>'],
  ...['See %.', '(see %), then', '(%)', 'mail%', '| % |', '- Step\n  ```\n  %\n  ```'],
];
const PATHS = [
  ...[
    'paths: src/**',
    'paths:\n  - "**/*.ts"',
    'paths: "*.{py,txt}"',
    'paths: docs/**, pkg/src/*.py',
    'paths: ["pkg/**"]',
  ],
  ...[
    'paths: **/*.ts',
    'paths:\n  - **/*.ts',
    'paths: "**"',
    'paths: []',
    'paths: ./pkg/**',
    'paths: /d.ts',
    'paths: none/**',
  ],
  ...['globs: "*.ts"', 'description: Use when: asked\npaths: [deep/, docs]'],
];
const MODES = [
  'claude-md',
  'claude-md-and-agents-md',
  'claude-md-and-agents-md',
  'claude-md-or-agents-md',
  'managed-only',
  'other',
];

interface Options {
  frontMatter?: string[];
  /** The disk decides the order of a folder's rules, so all but one of them have no tail, and are compared as a set. */
  isUnordered?: boolean;
  depth?: number;
}

function importOf(draft: Draft, from: string, index: number, { isUnordered, depth = 0 }: Options): string {
  const { random, root, cwd } = draft;
  const name = `${path.posix.basename(from).replace(/\W/g, '')}-${random.int(0, 9999)}-${index}`;
  const folder = random.pick([
    dirname(from),
    dirname(from),
    `${cwd}/notes`,
    `${cwd}/notes`,
    `${root}/notes`,
    'home/notes',
  ]);
  const file = `${folder.replace(/\/rules.*/, '/notes')}/${name}${random.pick(['.md', '.md', '.md', '.md', '.txt', '.mdc', ''])}`;
  draft.mayBeAbsent.push(file);
  // Dotdeck does not open what a repository imports from outside itself, so such a file imports nothing in turn.
  if (random.chance(0.9)) write(draft, file, { isUnordered, depth: file.startsWith(`${cwd}/`) ? depth + 1 : Infinity });
  const forms = [relative(dirname(from), file), `./${relative(dirname(from), file)}`, `${ROOT}/${file}`];
  return `@${file.startsWith('home/') && random.chance(0.6) ? file.replace('home', '~') : random.pick(forms)}`;
}

function write(draft: Draft, file: string, options: Options = {}): void {
  const { random } = draft;
  const { frontMatter, isUnordered, depth = 0 } = options;
  if (draft.has(file)) return;
  const count = depth > 1 ? 0 : random.pick([0, 0, 0, 1, 2]);
  const lines = Array.from({ length: count }, (_, index) =>
    `\n${random.pick(SURROUNDINGS)}\n\nNext.\n`.replace('%', importOf(draft, file, index, options)),
  );
  const text = String(instructions(file, { lines, frontMatter, saved: savedAs(draft) })[file]);
  draft.add({ [file]: isUnordered ? text.replace(tail(file), '') : text });
}

/** The chain is longer than Claude Code follows, and its links also lead back to its start. */
function chainFrom({ cwd, mayBeAbsent }: Draft, file: string): Files[] {
  const names = [1, 2, 3, 4, 5].map((step) => `${cwd}/chain/${step}.md`);
  mayBeAbsent.push(...names);
  const linesTo = (from: string, to: string[]) => to.map((name) => `@${relative(dirname(from), name)}`);
  return [file, ...names].map((name, at) =>
    instructions(name, { lines: linesTo(name, [file, ...names.slice(at, at + 1)]) }),
  );
}

function addClaudeFile(draft: Draft, folder: string, name: string): void {
  const { random } = draft;
  const [file, agents] = [`${folder}/${name}`, `${folder}/AGENTS.md`];
  const form = random.int(0, 11);
  if (form === 0) draft.add({ [file]: random.pick(['', '\n', '<!-- Nothing yet. -->\n']) });
  else if (form === 1 && draft.has(agents)) draft.add(linkTo(file, agents));
  else if (form <= 3) draft.add(instructions(file, { lines: [`@${relative(dirname(file), agents)}`] }));
  else if (form === 4 && folder === draft.cwd) draft.add(...chainFrom(draft, file));
  else write(draft, file);
}

function addRules(draft: Draft, folder: string): void {
  const { random, root, cwd } = draft;
  for (const [index, name] of random.subset(['style.md', 'team/api.md', 'tests.md', 'cursor.mdc'], 0.5).entries()) {
    const frontMatter = random.chance(0.65) ? [random.pick(PATHS)] : undefined;
    const file = `${folder}/${name}`;
    if (random.chance(0.85)) {
      write(draft, file, { frontMatter, isUnordered: index > 0 });
      continue;
    }
    const target = `${random.pick([root, cwd])}/shared/${file.replace(/\W/g, '')}.md`;
    draft.mayBeAbsent.push(target);
    write(draft, target, { frontMatter, isUnordered: true, depth: Infinity });
    draft.add(linkTo(file, target));
  }
}

export function addInstructions(draft: Draft): void {
  const { random, folders, user, root } = draft;
  // Some layouts have few of Claude Code's own files, so that `AGENTS.md` gets its turn.
  const share = random.pick([0.03, 0.1, 0.35]);
  if (random.chance(0.5)) write(draft, `${user}/CLAUDE.md`);
  if (random.chance(0.15)) write(draft, 'home/.claude/AGENTS.md');
  if (random.chance(0.1)) write(draft, 'home/.claude/CLAUDE.md');
  if (random.chance(0.4)) addRules(draft, `${user}/rules`);
  for (const folder of folders) {
    if (random.chance(0.5)) write(draft, `${folder}/AGENTS.md`);
    if (random.chance(0.1)) write(draft, `${folder}/.claude/AGENTS.md`);
    for (const name of random.subset(['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'], share))
      addClaudeFile(draft, folder, name);
    if (random.chance(0.35) && `${folder}/.claude` !== user) addRules(draft, `${folder}/.claude/rules`);
  }

  if (random.chance(0.3)) draft.record('hasClaudeMdExternalIncludesApproved', true);
  if (random.chance(0.3)) {
    const plugin = random.pick(['agents-md@builtin', 'cc-plugin-agents-md@builtin']);
    const at = ['pluginConfigs', plugin, 'options', 'instructionFiles'];
    draft.set(at, random.pick(MODES), random.chance(0.8) ? `${user}/settings.json` : undefined);
  } else if (random.chance(0.04)) draft.set(['enabledPlugins', 'cc-plugin-agents-md@builtin'], false);
  const excludes = [
    '**/CLAUDE.local.md',
    `${ROOT}/${root}/CLAUDE.md`,
    '**/pkg/AGENTS.md',
    '**/rules/team/**',
    '**/notes/*.txt',
    'CLAUDE.md',
  ];
  if (random.chance(0.25)) draft.set(['claudeMdExcludes'], random.subset(excludes));
  const denials = ['Read(./CLAUDE.md)', 'Read(notes/**)', 'Read(**/style.md)', 'Read(/.claude/**)', 'Read(~/notes/**)'];
  if (random.chance(0.15)) draft.set(['permissions', 'deny'], random.subset(denials));
  if (random.chance(0.15)) {
    // The usual folder is named after the scratch folder, which a layout cannot know.
    draft.set(['autoMemoryDirectory'], '~/memory', `${user}/settings.json`);
    draft.mayBeAbsent.push('home/memory/MEMORY.md');
    draft.add(instructions('home/memory/MEMORY.md', { bytes: random.pick([0, 12_000]) }));
    if (random.chance(0.2)) draft.set(['autoMemoryEnabled'], false);
  }
}
