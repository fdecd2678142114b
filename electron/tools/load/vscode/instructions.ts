// VS Code sends some files with every request, and its rules where their patterns match. It promises no order.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { type Context, isReadme, type MisnamedRule, namePatterns } from '../editors/context.ts';
import type { FrontMatter } from '../editors/front-matter.ts';
import { agentFoldersBelow, relativeName } from '../folders.ts';
import type { LoadedEntry, ToolFix, Verdict } from '../loader.ts';
import { sameFileAs } from '../names.ts';
import { filesAt, locationsOf } from './places.ts';
import type { Settings, Switch } from './settings.ts';

const COPILOT_SWITCH = 'github.copilot.chat.codeGeneration.useInstructionFiles';
export const PROJECT_FILES: Record<string, Switch> = {
  '.github/copilot-instructions.md': COPILOT_SWITCH,
  'AGENTS.md': 'chat.useAgentsMdFile',
  'CLAUDE.md': 'chat.useClaudeMdFile',
  '.claude/CLAUDE.md': 'chat.useClaudeMdFile',
  'CLAUDE.local.md': 'chat.useClaudeMdFile',
};
const USER_FILES: Record<string, Switch> = {
  '.copilot/copilot-instructions.md': COPILOT_SWITCH,
  '.claude/CLAUDE.md': 'chat.useClaudeMdFile',
};

const RULE_DEPTH = 6;
const MATCH_ALL = ['**', '**/*', '*'];
const OTHER_GLOB_KEYS = ['globs', 'paths', 'applyto', 'apply_to', 'appliesTo'];

/** VS Code takes these names in any letter case. The home is not listed, since it is watched for what is asked of it. */
function spellingsOf({ files, start }: Context, file: string): string[] {
  const [folder, name] = [path.dirname(file), path.basename(file).toLowerCase()];
  if (folder === start.home || files.leadsOutside(folder)) return [file];
  return files.list(folder).flatMap((each) => (each.toLowerCase() === name ? path.join(folder, each) : []));
}

function addPlain(context: Context, file: string, verdict: Verdict, off: Verdict | undefined): LoadedEntry[] {
  return spellingsOf(context, file).flatMap((found) => {
    const name = { kind: 'instructions', id: context.shown(found), path: found, state: verdict.state } as const;
    return context.addDocument({ off }, name, () => verdict) ?? [];
  });
}

export function loadInstructions(context: Context, settings: Settings): void {
  const { files, start } = context;
  const always: Verdict = { state: 'loaded', reason: 'VS Code sends this with every request.' };
  const addAll = (folder: string, names: Record<string, Switch>) =>
    Object.entries(names).flatMap(([name, key]) =>
      addPlain(context, path.join(folder, name), always, settings.whyOff(key)),
    );
  const added = [
    ...addAll(start.home, USER_FILES),
    ...settings.roots.toReversed().flatMap((root) => addAll(root, PROJECT_FILES)),
  ];

  const sent = added.filter(({ state }) => state === 'loaded');
  for (const [realPath, twins] of Map.groupBy(sent, (entry) => files.realPath(entry.path))) {
    const kept = twins.find((entry) => entry.path === realPath) ?? twins[0];
    for (const entry of twins) {
      if (kept && entry !== kept) Object.assign(entry, sameFileAs('VS Code', kept.path, start));
    }
  }

  const off = settings.whyOff('chat.useAgentsMdFile') ?? settings.whyOff('chat.useNestedAgentsMdFiles');
  const nested: Verdict = {
    state: 'on-demand',
    reason: "VS Code gives the model this file's path, and the model may read it.",
  };
  for (const folder of agentFoldersBelow(files, start.cwd))
    addPlain(context, path.join(folder, 'AGENTS.md'), nested, off);
}

const isClaudeRule = (file: string) => /[/\\]\.claude[/\\]rules[/\\]/.test(file);

function verdictOnRule(context: Context, settings: Settings, frontMatter: FrontMatter, file: string): Verdict {
  const key = isClaudeRule(file) ? 'paths' : 'applyTo';
  if (!settings.isOn('chat.includeApplyingInstructions')) {
    const reason = 'VS Code only lists this rule to the model, since chat.includeApplyingInstructions is off.';
    return { state: 'on-demand', reason };
  }
  if (key === 'paths' && frontMatter.lineOf(key) === undefined)
    return { state: 'loaded', reason: 'VS Code sends this rule with every request, since it has no "paths".' };
  const globs = key === 'paths' || frontMatter.text(key) ? frontMatter.patterns(key) : [];
  if (globs.some((glob) => MATCH_ALL.includes(glob)))
    return { state: 'loaded', reason: `VS Code sends this rule with every request, since "${key}" matches all files.` };
  if (globs.length > 0) {
    const reason = `VS Code adds this rule when a file in the chat matches ${namePatterns(globs)}.`;
    // The patterns are matched against whole paths, so they may name folders above the open one.
    return { state: 'on-demand', reason, globs, globsFrom: context.start.gitRoot ?? context.start.cwd };
  }
  const reason = `No file brings this rule in, since VS Code finds no pattern in "${key}". The model may read it, or you may attach it.`;
  return { state: 'on-demand', reason };
}

function reportUnusedPatterns(context: Context, frontMatter: FrontMatter, file: string): void {
  if (isClaudeRule(file) || frontMatter.text('applyTo')) return;
  const from = ['applyTo', ...OTHER_GLOB_KEYS].find((key) => frontMatter.patterns(key).length > 0);
  if (!from) return;
  const fault = from === 'applyTo' ? 'as one text with commas, and not as a list' : `and not from "${from}"`;
  const message = `VS Code takes a rule's patterns from "applyTo", ${fault}, so no file brings this rule in.`;
  const value = frontMatter.patterns(from).join(',');
  const fix: ToolFix = {
    type: 'setKey',
    title: 'Write the patterns as one text in "applyTo"',
    path: file,
    at: ['applyTo'],
    value,
  };
  context.find({ code: 'ignored_key', message, path: file, line: frontMatter.lineOf(from), fix });
}

export function loadRules(context: Context, settings: Settings): void {
  const misnamed: MisnamedRule[] = [];
  for (const location of locationsOf('rule', context, settings)) {
    const isOwn = /[/\\]\.(github|copilot)[/\\]instructions$/.test(location.path);
    for (const file of filesAt(context, location, location.path === context.start.cwd ? 1 : RULE_DEPTH)) {
      const name = path.basename(file);
      if (!name.endsWith('.md') || /\.(prompt|agent|chatmode)\.md$|^(README|SKILL)\.md$/.test(name)) continue;
      const id = (relativeName(file, location.path) || name).replace(/(\.instructions)?\.md$/, '');
      if (name.endsWith('.instructions.md') || name === 'copilot-instructions.md' || isClaudeRule(file))
        context.addDocument(location, { kind: 'rule', id, path: file }, (frontMatter) => {
          if (!location.off) reportUnusedPatterns(context, frontMatter, file);
          return verdictOnRule(context, settings, frontMatter, file);
        });
      else if (isOwn && !location.off && !isReadme(file))
        misnamed.push({ id, path: file, rightName: name.replace(/([._-]instructions?)?\.md$/, '.instructions.md') });
    }
  }
  addLinkedFiles(context, settings);
  context.addMisnamedRules(
    misnamed,
    'VS Code reads only files that end in .instructions.md here, so this rule never applies.',
  );
}

/** The result lists the targets of a text's Markdown links and `#file:` references, outside code. */
function asLinks(saved: string): string[] {
  const prose = saved.replace(/^[ \t]*(```|~~~).*?(^[ \t]*\1|(?!.))/gms, '').replace(/`[^`\n]+`/g, '');
  const links = prose.matchAll(/(?<!!)\[[^[\]\n]*\]\(([^()\n]+)\)|#file:([^\s#]+)/g);
  return [...links].flatMap(([, linked, named]) => linked ?? named ?? []);
}

/** With a setting, a rule or Copilot's own instructions bring the files that they link to. */
function addLinkedFiles(context: Context, settings: Settings): void {
  if (!settings.isOn('chat.includeReferencedInstructions')) return;
  const { files } = context;
  const isFollowed = ({ kind, state, path: file }: LoadedEntry) =>
    isInUse(state) && (kind === 'rule' || /[.-]instructions\.md$/i.test(file));
  const known = new Map(context.entries.map((entry) => [entry.path, entry]));
  // What is always sent is followed first, so that a file which both kinds link to is `loaded`.
  for (const state of ['loaded', 'on-demand'] as const) {
    const linking = new Set(context.entries.filter((entry) => entry.state === state && isFollowed(entry)));
    for (const { path: from, isUnopened } of linking) {
      for (const link of (!isUnopened && files.parse(from, asLinks).value) || []) {
        const file = path.resolve(path.dirname(from), link);
        const reason = `VS Code adds this with ${context.shown(from)}, which links to it.`;
        const verdict = { state, reason, importedBy: from };
        const name = { kind: 'instructions', id: context.shown(file), path: file, ...verdict } as const;
        const listed = known.get(file);
        const isRaised = listed !== undefined && state === 'loaded' && listed.state !== 'loaded';
        const entry = isRaised
          ? Object.assign(listed, verdict)
          : context.addDocument({ namedIn: from }, name, () => verdict);
        if (entry && isFollowed(entry)) linking.add(entry);
      }
    }
  }
}
