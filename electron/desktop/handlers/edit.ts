import { existsSync } from 'node:fs';
import type { Edit } from '../../../shared/editing.ts';
import { providerOffers } from '../../agent/built-in/settings.ts';
import type { Plan } from '../../editing/plan/plan.ts';
import type { OpenedFile } from '../../editing/text.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { WorkspaceState } from '../../workspaces/workspace.ts';
import type { Context, HandlersOf } from './context.ts';
import { baselineOf, freshState, offerWithEffects } from './plans.ts';
import { settingsScopeOf } from './settings.ts';
import { requireOpened } from './source.ts';

const loadText = () => import('../../editing/text.ts');
const loadQuickSettings = () => import('../../editing/quick-settings.ts');

async function fileOf({ host }: Context, state: WorkspaceState, path: string): Promise<OpenedFile> {
  if (path === host.configFile) return { path, realPath: path, workspace: null };
  const resolution = state.activation?.resolution;
  const gone = resolution && !existsSync(path) ? (await loadText()).goneFile(resolution, path) : undefined;
  return gone ?? { path, realPath: requireOpened(state, path), workspace: resolution?.config.workspace ?? null };
}

function resolutionOf({ activation, error }: WorkspaceState): Resolution {
  if (!activation) throw error;
  return activation.resolution;
}

async function workOut(context: Context, workspaceId: string, state: WorkspaceState, edit: Edit): Promise<Plan> {
  const { home, environment } = context.host.services;
  const settings = settingsScopeOf(context, workspaceId);
  const lookUp = (name: string) => environment.get(name);
  switch (edit.type) {
    case 'text':
      return (await loadText()).planText(await fileOf(context, state, edit.path), edit.revision, edit.text);
    case 'undo':
      return (await import('../../editing/undo.ts')).planUndoIn(
        home,
        state.activation?.resolution,
        edit.journalId,
        edit.discardEditsIn,
      );
    case 'fix':
      await environment.ready;
      return (await import('../../editing/fixes/plan-fixes.ts')).planFixes(
        resolutionOf(state),
        edit.diagnostics,
        lookUp,
      );
    case 'turnProtocolOn':
      return (await loadQuickSettings()).planProtocolOn(settings);
    case 'useProvider': {
      const offer = providerOffers(environment).find(({ provider }) => provider === edit.provider);
      return (await loadQuickSettings()).planProvider(settings, offer);
    }
    case 'trustRoot':
      return (await loadQuickSettings()).planTrustedRoot(settings, resolutionOf(state), edit.trustRoot);
    default: {
      await environment.ready;
      const resolution = resolutionOf(state);
      const links = (await import('../../sync/links.ts')).toolLinksOf(resolution.config, lookUp);
      return (await import('../../editing/entries/plan-edit.ts')).planEntryEdit(resolution, edit, lookUp, links);
    }
  }
}

export function editHandlers(context: Context): HandlersOf<'edit'> {
  const { workspaces } = context;
  return {
    async 'edit.open'({ workspaceId, path }) {
      const state = await workspaces.get(workspaceId).loaded();
      return (await loadText()).openText(await fileOf(context, state, path));
    },
    async 'edit.check'({ workspaceId, path, text }) {
      const state = await workspaces.get(workspaceId).loaded();
      return (await loadText()).checkText(
        baselineOf(context, workspaceId, state),
        await fileOf(context, state, path),
        text,
      );
    },
    async 'edit.plan'({ workspaceId, edit }) {
      const state = await freshState(context, workspaceId);
      const plan = await workOut(context, workspaceId, state, edit);
      const view = await offerWithEffects(context, plan, workspaceId, state);
      if (edit.type !== 'undo') return view;
      // The undo of an export shows other tools' files, whose literal secrets the window is never sent.
      return {
        ...view,
        files: (await import('../../editing/plan/view.ts')).viewOf(plan, { masksSecrets: true }).files,
      };
    },
  };
}
