// This loader says what Claude Code loads. It answers for `claude -p`, which asks nothing first.
import { isInUse } from '../../../../shared/loading.ts';
import type { Files } from '../files.ts';
import type { Loaded, Loader, Start } from '../loader.ts';
import { loadAgents } from './agents.ts';
import { loadInstructions } from './instructions.ts';
import { reportMisplaced, whyIgnored } from './misplaced.ts';
import { managedFolder } from './places.ts';
import { loadPlugins } from './plugins.ts';
import { loadServers } from './servers.ts';
import { BARE_MODES, Session } from './session.ts';
import { loadSkills } from './skills.ts';

export function loadClaudeCode(files: Files, start: Start, managed = managedFolder(start.platform)): Loaded {
  const session = new Session(files, start, managed);
  loadInstructions(session);
  const plugins = loadPlugins(session);
  loadSkills(session, plugins);
  loadAgents(session, plugins.agents);
  loadServers(session, plugins.servers);
  reportMisplaced(session);

  const broken = `Claude Code does not start while ${session.shown(session.places.state)} is not valid JSON.`;
  const loaded = { ...session.list.finish(session.trust), whyStopped: session.isStateBroken ? broken : undefined };
  const [verdict] = BARE_MODES.flatMap((name) => session.switchedOffBy(name, 'loads nothing but its settings') ?? []);
  if (!verdict) return loaded;
  const entries = loaded.entries.map((entry) =>
    entry.kind !== 'settings' && isInUse(entry.state) ? { ...entry, ...verdict, cut: undefined } : entry,
  );
  return { ...loaded, entries };
}

export const claudeCodeLoader: Loader = { checkedAgainst: '2.1.358', load: loadClaudeCode, whyIgnored };
