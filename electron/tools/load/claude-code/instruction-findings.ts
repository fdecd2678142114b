// These are the faults in a file of instructions that cost its writer something, and that Claude Code does not report.
import path from 'node:path';
import { renameKeyFix } from '../fixes.ts';
import { lineOfKey } from '../front-matter.ts';
import type { Context } from './context.ts';
import { asMarkdown, isOn, type Markdown, patternsOf } from './front-matter.ts';
import type { Import } from './imports.ts';

/** Other tools scope a rule with these keys. */
const FOREIGN_KEYS = ['globs', 'applyTo'];

export function reportImport(context: Context, file: string, { name, line }: Import, why: string): void {
  const message = `Claude Code does not import @${name}, so the model never gets that text: ${why}.`;
  context.list.find({ code: 'broken_import', message, path: file, line });
}

/** Most words after an `@` are packages or people, and an import of a personal file is meant to be missing for others. */
export function reportMissingImport(context: Context, file: string, written: Import, target: string): void {
  const { files, start } = context;
  const { name, isIncidental } = written;
  if (isIncidental || files.exists(target) || files.leadsOutside(target, file)) return;
  const [, sign] = /\.\w+([.,;:!?)]+)$/.exec(name) ?? [];
  if (sign && files.isFile(target.slice(0, -sign.length))) {
    reportImport(context, file, written, `it takes the "${sign}" for part of the name. Put a space before it`);
    return;
  }
  const isDocument = /^[^*<>{}$]+\.(md|mdc|mdx|txt)$/i.test(name) || /^\.\.?\/[\w./-]+\.\w+$/.test(name);
  if (!isDocument || /\blocal\b/i.test(name)) return;
  const fromRoot = path.join(start.gitRoot ?? start.cwd, name);
  const hint = files.isFile(fromRoot)
    ? ". An import starts at its own file's folder, not at the repository's root"
    : '';
  reportImport(context, file, written, `${context.shown(target)} is not there${hint}`);
}

/** A pattern that starts with `./` matches nothing, as in a `.gitignore`. */
export function reportDottedPatterns(context: Context, file: string, markdown: Markdown): void {
  const patterns = patternsOf(markdown.keys.paths) ?? [];
  const dotted = patterns.find((pattern) => pattern.startsWith('./'));
  if (!dotted) return;
  const value = patterns.map((pattern) => pattern.replace(/^\.\//, ''));
  context.list.find({
    code: 'ignored_key',
    message: `Claude Code matches no file with ${dotted}, because it starts with "./", so that pattern never brings this in.`,
    path: file,
    line: lineOfKey(markdown.block ?? '', 'paths', 2),
    fix: { title: 'Remove "./" from "paths"', path: file, type: 'setKey', at: ['paths'], value },
  });
}

export function reportRuleKeys(context: Context, file: string, markdown: Markdown): void {
  const { keys, block = '', fault } = markdown;
  const consequence = 'it sends this rule in every session, not only for the files that match';
  if (fault && /^paths:/m.test(block)) {
    const message = `Claude Code ignores "paths" here, because ${fault.message}. So ${consequence}. A pattern that starts with * needs quotes.`;
    context.list.find({ code: 'ignored_key', message, path: file, line: fault.line });
  }
  reportDottedPatterns(context, file, markdown);
  if ('paths' in keys || isOn(keys.alwaysApply)) return;
  const key = FOREIGN_KEYS.find((each) => patternsOf(keys[each])?.some((pattern) => !/^(\*\*\/)?\*$/.test(pattern)));
  if (!key) return;
  const renamed = asMarkdown(`---\n${block.replace(new RegExp(`^${key}:`, 'm'), 'paths:')}---\n`);
  // A linked rule is shared with the tool that does read the key.
  const canRename = patternsOf(renamed.keys.paths) && context.files.realPath(file) === file;
  context.list.find({
    code: 'ignored_key',
    message: `Claude Code ignores "${key}" and reads "paths", so ${consequence}.`,
    path: file,
    line: lineOfKey(block, key, 2),
    fix: canRename ? renameKeyFix(file, key, 'paths') : undefined,
  });
}
