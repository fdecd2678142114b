import path from 'node:path';
import type { Source } from '../../shared/diagnostics.ts';
import type { Ask } from '../agent/run.ts';
import { type Config, ConfigError } from '../config/config.ts';
import { DotdeckError } from '../errors.ts';
import { Host } from '../host.ts';
import { toManifest } from '../protocol/manifest.ts';
import { conclude, type Resolution } from '../protocol/resolve.ts';
import { needingApproval, toApprovalItem } from '../trust/activation.ts';
import type { CreateSource } from '../workspace.ts';
import { configOf, type FixedRecipe, resolveReady } from './recipe.ts';
import { reviewer } from './review.ts';
import type { BuildOptions, Dotdeck, OnToolCall } from './types.ts';

function fixedSource(resolution: Resolution): CreateSource {
  return (onChange) => {
    const refresh = async () => onChange({ resolution });
    queueMicrotask(refresh);
    return { refresh, close: async () => {} };
  };
}

const withoutWorkspace = (config: Config): Config => ({ ...config, workspace: null });

/** What a global task sees of a ready manifest. */
function globalPart({ scan, config }: Resolution): Resolution {
  const isGlobal = ({ source }: { source: Source }) => source.layer !== 'workspace';
  const roots = scan.roots.filter(({ layer }) => layer !== 'workspace');
  return conclude({
    ...scan,
    roots,
    config: withoutWorkspace(config),
    entries: scan.entries.filter(isGlobal),
    diagnostics: scan.diagnostics.filter(isGlobal),
  });
}

function askThrough(onToolCall: OnToolCall): Ask {
  return async (call, signal) => {
    const answer = await onToolCall(call, signal);
    return typeof answer === 'object' && answer ? answer : { allow: answer === true ? 'once' : 'never' };
  };
}

export async function build(recipe: FixedRecipe, options: BuildOptions): Promise<Dotdeck> {
  if (!options?.home) throw new ConfigError('build() needs { home }, the folder for the database.');
  const home = path.resolve(recipe.cwd, options.home);
  const config = configOf(recipe, home);
  const ready = recipe.ready && resolveReady(recipe.ready.resolution, config);
  const env = { ...recipe.env, DOTDECK_HOME: home };
  const host = new Host({
    env,
    cwd: recipe.cwd,
    via: 'library',
    configFile: config.file,
    load: async ({ workspace }) => (workspace === null ? withoutWorkspace(config) : configOf(recipe, home)),
  });
  const workspace = ready ? host.adopt(fixedSource(ready)) : host.open();
  const review = reviewer(workspace, recipe.onApproval);
  let resolution = await review().catch(async (error) => {
    await host.close();
    throw error;
  });
  // A failure leaves the item pending.
  const reviewLater = () => void review().catch(() => {});
  host.importMemories(workspace);
  const openForScheduler = (path: string | null) => {
    if (!recipe.ready) return host.follow({ workspace: path });
    return host.adopt(fixedSource(path === null ? globalPart(resolution) : resolution));
  };
  const scheduler = () =>
    host.scheduler({
      // Not the name in diagnostics, which follows the current folder: a program keeps its schedules wherever it starts.
      configuration: 'the library',
      workspaces: config.workspace ? [config.workspace] : [],
      servesKnownWorkspaces: false,
      open: openForScheduler,
    });

  return {
    get manifest() {
      return toManifest(resolution);
    },
    async run(prompt, { sessionId: earlier, agent: agentId, allow: grants, switchModel, signal, onEvent } = {}) {
      if (!prompt.trim()) throw new ConfigError('The prompt is empty.');
      resolution = await review();
      const chats = await workspace.chats();
      const sessionId = earlier ?? (await chats.create({ agentId })).id;
      if (earlier && switchModel) await chats.switchModel(earlier, null);
      const ask = recipe.onToolCall && askThrough(recipe.onToolCall);
      const { result } = await chats.chat(sessionId).send(prompt, { ask, grants, signal, onEvent });
      const { status, text, usage, problem, reasons } = await result;
      if (problem) throw Object.assign(new DotdeckError(problem.code, problem.message), { sessionId });
      return { sessionId, status: status === 'finished' ? status : 'needs-attention', text, reasons, usage };
    },
    approvals: async () => needingApproval(await workspace.refresh()).map(toApprovalItem),
    async startScheduler({ onRunEnd } = {}) {
      resolution = await review();
      if (onRunEnd) scheduler().on('ended', onRunEnd);
      // So is one whose run was refused a skill.
      if (recipe.onApproval) scheduler().on('ended', ({ status }) => status === 'needs-attention' && reviewLater());
      await scheduler().start();
      // A task that appears or changes later is put to `onApproval` too.
      for (const place of recipe.onApproval ? scheduler().places.all() : [])
        place.workspace.off('change', reviewLater).on('change', reviewLater);
      if (recipe.onApproval) reviewLater();
    },
    async tasks() {
      await scheduler().load();
      return scheduler().list();
    },
    close: () => host.close(),
  };
}
