import path from 'node:path';
import { readJson } from '../../formats/json.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { valueAt } from '../formats/keys.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, ifReadable, inFile, type ReadResult, readEach } from './files.ts';

/** What was found is every file that may hold instructions, whether or not it exists. */
export interface InstructionFiles extends ReadResult<string> {
  /** An export writes the first of these files that exists. */
  candidates: string[];
  /** New instructions go into this file when none of the candidates exists. */
  defaultFile: string | undefined;
}

/** A settings file that does not parse is passed over here, since it is reported with the servers, which share it. */
function configuredFiles({ paths }: CodingTool, files: FileReader): string[] {
  const { instructions = [], instructionsSetting: setting } = paths;
  const [usual] = instructions;
  if (!setting || !usual) return instructions;
  const { found } = readEach([setting.file], (file) =>
    [valueAt(readJson(files.readText(file) ?? ''), setting.at)].flat(),
  );
  const names = found.filter((name): name is string => typeof name === 'string' && /^[^/\\]+\.md$/i.test(name));
  return [...new Set([...names.map((name) => path.join(path.dirname(usual), name)), ...instructions])];
}

export function listInstructions(tool: CodingTool, files: FileReader): InstructionFiles {
  const { overridingInstructions, moreInstructions = [] } = tool.paths;
  const configured = configuredFiles(tool, files);
  const candidates = overridingInstructions ? [overridingInstructions, ...configured] : configured;
  const listing = readEach(moreInstructions, (at) => (files.isFile(at) ? [at] : []));
  return { ...listing, found: [...new Set([...candidates, ...listing.found])], candidates, defaultFile: configured[0] };
}

/** The text has plain line endings and no byte order mark. The result is null when there is no file. */
export function readInstructions(file: string, files: FileReader): string | null {
  const text = inFile(file, () => files.readText(file));
  return text === null ? null : toPlainText(text);
}

/**
 * Where Git may make no links, it writes a link's target as the file's whole text. The result is that target, which is a
 * file that is there or has the name of a tool's instructions.
 */
export function linkWrittenAsText(file: string, files: FileReader): string | undefined {
  return ifReadable(() => {
    const text = (files.readText(file) ?? '').trim();
    if (text.length > 300 || !/^(?:[\w.-]+\/)*[\w.-]+\.md$/i.test(text)) return undefined;
    const target = path.resolve(path.dirname(file), text);
    return /(?:^|\/)(?:agents|claude|gemini)\.md$/i.test(text) || files.isFile(target) ? target : undefined;
  });
}

/**
 * A conditional rule applies only to some files, or on request. Cursor's globs are seldom valid YAML, so the front
 * matter is searched as text.
 */
export function isConditionalRule(file: string, frontMatter: string): boolean {
  if (file.endsWith('.mdc')) return !/^alwaysApply:\s*["']?true\b/im.test(frontMatter);
  if (file.endsWith('.instructions.md')) return !/^applyTo:\s*["']?\*\*(?:\/\*)?["']?\s*$/m.test(frontMatter);
  return /^paths:/m.test(frontMatter);
}

/** The result names the keys that a rule sets besides those that make it apply always. */
export function otherRuleKeys(frontMatter: string): string[] {
  return [...frontMatter.matchAll(/^(?!alwaysApply|applyTo)([\w-]+):[ \t]*\S/gm)].map(([, key = '']) => key);
}
