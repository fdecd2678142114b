import type { ResolvedEntryOf } from '../../../protocol/entry.ts';
import type { Resolution } from '../../../protocol/resolve.ts';
import type { Environment } from '../../../secrets/environment.ts';
import type { Store } from '../../../store/store.ts';
import type { SkillContext } from '../../skill-placeholders.ts';

/** What the file, shell and skill tools of one agent work with. */
export interface ToolContext extends SkillContext {
  /** A real path: the workspace or, outside every workspace, a scratch folder in Dotdeck's home. */
  folder: string;
  resolution: Resolution;
  /** The skills that this agent may use. */
  skills: ResolvedEntryOf<'skill'>[];
  environment: Environment;
  store: Store;
  /** By real path, the revision of each file as the agent last read or wrote it. It lasts as long as the session is open. */
  seenFiles: Map<string, string>;
  /** For a scheduled run: gives why a skill may not be read as it is now, or null when it may. */
  checkSkill?(skill: ResolvedEntryOf<'skill'>): Promise<string | null>;
}
