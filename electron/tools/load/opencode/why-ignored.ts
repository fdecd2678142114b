// This file says why OpenCode does not read an agent file, where "it does not read that place" would be untrue.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import type { Files } from '../files.ts';
import { whyMisspelt, whyNotSkillFile } from '../fixes.ts';
import { relativeName, shownPath } from '../folders.ts';
import type { AgentFile, Explanation, Start } from '../loader.ts';
import { CONFIG_NAMES } from './places.ts';

const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'];
const COLLECTION = /^(\.opencode\/(skill|agent|command)s?|\.(claude|agents)\/skills)$/;

export function whyIgnored(
  { kind, path: file, folder, place }: AgentFile,
  files: Files,
  start: Start,
): Explanation | undefined {
  const isCollection = COLLECTION.test(place);
  const isConfig = CONFIG_NAMES.includes(place.replace(/^\.opencode\//, ''));
  const isOnPath = folder === start.home || isInside(start.cwd, folder);
  if (!isOnPath && (isCollection || isConfig || INSTRUCTIONS.includes(place))) {
    const where = INSTRUCTIONS.includes(place) ? 'in, above or below' : 'in or below';
    return { reason: `OpenCode reads ${place} here only if it starts ${where} ${shownPath(folder, start)}.` };
  }
  if (isCollection && kind !== 'skill') return { reason: `OpenCode reads only files that end in .md from ${place}.` };
  if (isCollection && path.basename(file) !== 'SKILL.md')
    return whyNotSkillFile('OpenCode', files, file, path.dirname(file) !== path.join(folder, place));
  if (
    isCollection &&
    relativeName(file, path.join(folder, place))
      .split('/')
      .some((name) => name.startsWith('.'))
  )
    return { reason: `In ${place}, OpenCode enters no folder whose name starts with a dot.` };
  const misspelt = place.includes('/') ? undefined : whyMisspelt('OpenCode', files, file, INSTRUCTIONS);
  if (misspelt || (kind !== 'rule' && kind !== 'instructions')) return misspelt;
  const [shown, it] = [folder === start.home ? `~/${place}` : place, kind === 'rule' ? 'the file' : 'it'];
  return { reason: `OpenCode reads ${shown} only if "instructions" in its settings names ${it}.` };
}
