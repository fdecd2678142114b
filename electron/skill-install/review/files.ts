// This file lists what changes in a skill, and which of those files no check can read.
import { isUtf8 } from 'node:buffer';
import { listSome } from '../../../shared/count.ts';
import { revealInvisible } from '../../../shared/invisible.ts';
import { compareText } from '../../../shared/order.ts';
import type { SkillFindings } from '../../../shared/skill-review.ts';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { maskTokensInProse } from '../../secrets/prose-tokens.ts';
import { languageOf } from '../../trust/audit/commands/source-code.ts';
import type { SkillFile, SkillFiles } from '../skill-files.ts';

export interface ChangedSkill {
  /** The skill's folder is absolute. */
  path: string;
  /** The folder holds these files now. Without them, the skill is taken for a new one. */
  before: SkillFiles | null;
  after: SkillFiles;
}

type ChangedFile = SkillFindings['files'][number];

const MOST_NAMED = 3;

const isText = ({ bytes }: SkillFile) => isUtf8(bytes) && !bytes.includes(0);

export const isSame = (a: SkillFile | undefined, b: SkillFile) =>
  a?.isExecutable === b.isExecutable && a.bytes.equals(b.bytes);

/** A stranger wrote the text, or the names in it. */
export const shown = (text: string) => revealInvisible(maskTokensInProse(text));

export function filesOf({ before, after }: ChangedSkill): ChangedFile[] {
  const all = [...new Map([...(before ?? []), ...after])].sort(([a], [b]) => compareText(a, b));
  return all.flatMap(([path, file]): ChangedFile | [] => {
    const was = before?.get(path);
    if (after.has(path) && isSame(was, file)) return [];
    const change = after.has(path) ? (was ? 'changed' : 'added') : 'removed';
    return { path, change, size: file.bytes.length, isExecutable: file.isExecutable, isText: isText(file) };
  });
}

function whyUnread({ path, size, isText, isExecutable }: ChangedFile, { bytes }: SkillFile): string | undefined {
  if (!isText) return isExecutable ? 'Executable and not UTF-8 text' : 'Not UTF-8 text';
  if (size > MAX_FILE_BYTES) return 'Larger than 2 MiB';
  if (languageOf(path, bytes.toString('utf8', 0, 256), false) === 'other')
    return 'In a language that Dotdeck does not read';
}

export function gapsOf(files: readonly ChangedFile[], after: SkillFiles): string[] {
  const byReason = Map.groupBy(files, (file) => {
    const content = after.get(file.path);
    return content && whyUnread(file, content);
  });
  return [...byReason].flatMap(([reason, same]) =>
    reason
      ? shown(
          `${reason}, so not examined: ${listSome(
            same.map(({ path }) => path),
            MOST_NAMED,
          )}.`,
        )
      : [],
  );
}
