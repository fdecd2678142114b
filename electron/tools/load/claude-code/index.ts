// This loader says what Claude Code loads. It answers for `claude -p`, which asks nothing first.
import { isInUse } from '../../../../shared/loading.ts';
import type { Files } from '../files.ts';
import type { Loaded, Loader, Start } from '../loader.ts';
import { loadAgents } from './agents.ts';
import { BARE_MODES, Context } from './context.ts';
import { loadInstructions } from './instructions.ts';
import { managedFolder } from './places.ts';
import { loadPlugins } from './plugins.ts';
import { loadServers } from './servers.ts';
import { loadSkills } from './skills.ts';
import { reportMisplaced, whyIgnored } from './why-ignored.ts';

export function loadClaudeCode(files: Files, start: Start, managed = managedFolder(start.platform)): Loaded {
  const context = new Context(files, start, managed);
  loadInstructions(context);
  const plugins = loadPlugins(context);
  loadSkills(context, plugins);
  loadAgents(context, plugins.agents);
  loadServers(context, plugins.servers);
  reportMisplaced(context);

  const broken = `Claude Code does not start while ${context.shown(context.places.state)} is not valid JSON.`;
  const loaded = { ...context.list.finish(context.trust), whyStopped: context.isStateBroken ? broken : undefined };
  const [verdict] = BARE_MODES.flatMap((name) => context.switchedOffBy(name, 'loads nothing but its settings') ?? []);
  if (!verdict) return loaded;
  const entries = loaded.entries.map((entry) =>
    entry.kind !== 'settings' && isInUse(entry.state) ? { ...entry, ...verdict, cut: undefined } : entry,
  );
  return { ...loaded, entries };
}

export const claudeCodeLoader: Loader = { checkedAgainst: '2.1.358', load: loadClaudeCode, whyIgnored };
