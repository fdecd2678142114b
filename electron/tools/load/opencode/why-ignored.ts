// This file says why OpenCode does not read an agent file, where "it does not read that place" would be untrue.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import type { Files } from '../files.ts';
import { shownPath } from '../folders.ts';
import type { AgentFile, Start } from '../loader.ts';
import { CONFIG_NAMES } from './places.ts';

const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'];
const COLLECTION = /^(\.opencode\/(skill|agent|command)s?|\.(claude|agents)\/skills)$/;

function reasonFor({ kind, path: file, folder, place }: AgentFile, start: Start): string | undefined {
  const isCollection = COLLECTION.test(place);
  const isConfig = CONFIG_NAMES.includes(place.replace(/^\.opencode\//, ''));
  const isOnPath = folder === start.home || isInside(start.cwd, folder);
  if (!isOnPath && (isCollection || isConfig || INSTRUCTIONS.includes(place))) {
    const where = INSTRUCTIONS.includes(place) ? 'in, above or below' : 'in or below';
    return `OpenCode reads ${place} here only if it starts ${where} ${shownPath(folder, start)}.`;
  }
  if (isCollection && kind !== 'skill') return `OpenCode reads only files that end in .md from ${place}.`;
  if (isCollection && path.basename(file) !== 'SKILL.md')
    return 'OpenCode reads a skill only from a file named SKILL.md.';
  if (isCollection) return `In ${place}, OpenCode enters no folder whose name starts with a dot.`;
  const name = INSTRUCTIONS.find((each) => each !== place && each.toLowerCase() === place.toLowerCase());
  if (name) return `OpenCode looks for ${name}, in that letter case.`;
  if (kind === 'rule' || kind === 'instructions')
    return `OpenCode reads ${folder === start.home ? `~/${place}` : place} only if "instructions" in its settings names ${kind === 'rule' ? 'the file' : 'it'}.`;
  return undefined;
}

export function whyIgnored(file: AgentFile, _files: Files, start: Start): { reason: string } | undefined {
  const reason = reasonFor(file, start);
  return reason === undefined ? undefined : { reason };
}
