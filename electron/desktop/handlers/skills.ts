import { existsSync } from 'node:fs';
import { writableLayerSchema } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { InstalledSkill } from '../../../shared/skill-install.ts';
import type { EditingService } from '../../editing/service.ts';
import type { SkillInput } from '../../skill-install/index.ts';
import type { Activation } from '../../trust/activation.ts';
import { SkillWatch } from '../skill-watch.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf } from './edit-context.ts';
import { syncInputFor } from './sync.ts';

const loadSkills = () => import('../../skill-install/index.ts');

export function skillHandlers(context: Context, editing: EditingService): HandlersOf<'skills'> {
  const { workspaces, fetches, send, userHome } = context;
  const watch = new SkillWatch(() => send('skills.changed', undefined));
  let lastListed: string | undefined;

  /** A relative path starts at the workspace, since the app's own folder means nothing to the user. */
  async function inputOf(workspaceId: string, known?: Activation): Promise<SkillInput> {
    return { ...(await syncInputFor(context, workspaceId, known)), cwd: workspaces.pathOf(workspaceId) ?? userHome };
  }

  const prepare = ({ workspaceId, fetchId }: { workspaceId: string; fetchId: string }) =>
    Promise.all([loadSkills(), inputOf(workspaceId), fetches.sourcesOf(fetchId)]);

  return {
    async 'skills.list'({ workspaceId }) {
      lastListed = workspaceId;
      const { activation, error } = await workspaces.get(workspaceId).loaded();
      if (!activation) throw error;
      const input = await inputOf(workspaceId, activation);
      const { lockPlaceOf } = await import('../../tools/skills-lock.ts');
      const { config } = activation.resolution;
      const locks = writableLayerSchema.options.flatMap((layer) => lockPlaceOf(config, layer, input.lookUp) ?? []);
      const skills: InstalledSkill[] = [];
      const failures: string[] = [];
      // Where there is no lock, none of the code that installs skills is loaded.
      for (const { layer } of locks.filter(({ file }) => existsSync(file))) {
        try {
          skills.push(...(await (await loadSkills()).listInstalled(input, layer)));
        } catch (failure) {
          if (!(failure instanceof DotdeckError)) throw failure;
          failures.push(failure.message);
        }
      }
      const [files, folders] = [locks.map(({ file }) => file), skills.map(({ path }) => path)];
      // A long list may end after that of the workspace which the user has gone to.
      if (lastListed === workspaceId) await watch.follow(files, folders, workspaces.handleOf(workspaceId).tools.closed);
      return { skills, failures };
    },
    async 'skills.offered'({ layer, source, ref, ...asked }) {
      const [{ offeredSkills }, input, sources] = await prepare(asked);
      return offeredSkills(input, layer, { source, ref }, sources);
    },
    async 'skills.plan'({ request, ...asked }) {
      const [{ planSkills }, input, sources] = await prepare(asked);
      return editing.propose(await planSkills(input, request, sources), editContextOf(context, asked.workspaceId));
    },
    async 'skills.check'({ layer, names, ...asked }) {
      const [{ checkForUpdates }, input, sources] = await prepare(asked);
      return checkForUpdates(input, layer, names, sources);
    },
    'skills.close': ({ fetchId }) => fetches.close(fetchId),
  };
}
