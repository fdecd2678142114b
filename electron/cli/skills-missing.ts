import { listSome } from '../../shared/count.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { listInstalled } from '../skill-install/index.ts';
import { commandFor, type SkillOptions } from './skills-next.ts';
import { note, oneLine } from './terminal.ts';
import { syncInputOf } from './transfer.ts';

/** A clone may have the tools' links and not the skills. The usual advice, to remove such a link, is then wrong. */
export async function noteMissingSkills(resolution: Resolution, layer: WritableLayer, options: SkillOptions) {
  const skills = await listInstalled({ ...syncInputOf(resolution), cwd: process.cwd() }, layer).catch((error) => {
    if (error instanceof DotdeckError) return [];
    throw error;
  });
  const names = skills.flatMap(({ name, state, isManaged }) => (isManaged && state === 'missing' ? name : []));
  if (names.length === 0) return;
  const command = commandFor({ ...options, global: layer === 'global' }, 'install');
  note(revealInvisible(oneLine(`Skills from git are missing: ${listSome(names, 3)}. Restore them first: ${command}`)));
}
