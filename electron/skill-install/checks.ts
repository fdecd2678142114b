// What the sources had when the user last looked for updates is kept in one disposable file.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type UpdateCheck, updateCheckSchema } from '../../shared/skill-check.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { type LockedSkill, pinOf } from '../tools/skills-lock.ts';
import type { SkillContext } from './context.ts';

const MAX_CHECKS = 2000;

const fileOf = ({ input }: SkillContext) => path.join(input.resolution.config.home, 'skill-checks.json');

/** A check is of one version of a skill, so it is forgotten once the lock names another. */
function keyOf({ lock }: SkillContext, { name, entry }: LockedSkill): string {
  const { url, ref, skillPath, computedHash, installedHash, commit } = pinOf(lock.place, entry);
  return hash('sha256', JSON.stringify([name, url, ref, skillPath, computedHash, installedHash, commit])).slice(0, 32);
}

function readChecks(context: SkillContext): Record<string, UpdateCheck> {
  try {
    return z.record(z.string(), updateCheckSchema).parse(JSON.parse(fs.readFileSync(fileOf(context), 'utf8')));
  } catch {
    return {};
  }
}

/** The returned function gives null for a skill whose version has not been checked. */
export function rememberedChecks(context: SkillContext): (skill: LockedSkill) => UpdateCheck | null {
  const checks = context.lock.skills.length > 0 ? readChecks(context) : {};
  return (skill) => checks[keyOf(context, skill)] ?? null;
}

export function rememberChecks(context: SkillContext, checks: ReadonlyMap<LockedSkill, UpdateCheck>): void {
  if (checks.size === 0) return;
  const all = readChecks(context);
  for (const [skill, check] of checks) all[keyOf(context, skill)] = check;
  const newest = Object.entries(all).sort(([, a], [, b]) => b.checkedAt - a.checkedAt);
  const file = fileOf(context);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeAtomically(file, JSON.stringify(Object.fromEntries(newest.slice(0, MAX_CHECKS))), undefined, 0o600);
  } catch {
    // The answer holds even where Dotdeck's home cannot be written. The skills then stay unchecked in a list.
  }
}
