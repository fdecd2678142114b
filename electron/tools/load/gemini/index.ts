// This loader says what Gemini CLI loads.
import { isInUse } from '../../../../shared/loading.ts';
import type { Files } from '../files.ts';
import type { Loaded, LoadedEntry, Loader, Start } from '../loader.ts';
import { keyOf } from '../names.ts';
import { loadAgents } from './agents.ts';
import { loadCommands } from './commands.ts';
import { Context } from './context.ts';
import { loadInstructions } from './instructions.ts';
import { loadExtensions } from './plugins.ts';
import { loadServers } from './servers.ts';
import { findSettings, Settings, type SettingsLayer, withEnvFile } from './settings.ts';
import { loadSkills } from './skills.ts';
import { loadSystemPrompt } from './system-prompt.ts';
import { findTrust, type Trust } from './trust.ts';
import { reportMisplaced, whyIgnored } from './why-ignored.ts';

const INSECURE =
  'Gemini CLI skips a system file unless root owns it and every folder above it, and nobody else may write there.';

/** A file that does not parse keeps Gemini CLI from starting, even the project's in a folder that it does not trust. */
function addSettings(context: Context, layers: readonly SettingsLayer[], { record }: Trust): void {
  const read: Omit<SettingsLayer, 'scope'>[] = [
    ...layers.filter((layer) => layer.failure?.code === 'parse_error' || context.settings.layers.includes(layer)),
    ...(record ? [record] : []),
  ];
  for (const { path, failure, isInsecure } of read) {
    const name = context.settingsEntry(path);
    if (isInsecure) context.list.add({ ...name, state: 'rejected', reason: INSECURE });
    else if (!failure) context.list.add({ ...name, state: 'loaded', reason: 'Gemini CLI reads it at the start.' });
    else {
      const entry = context.addUnread(name, failure);
      if (entry.state === 'rejected') context.stopAt(entry);
    }
  }
}

function loadWith(files: Files, start: Start, layers: readonly SettingsLayer[], trust: Trust): Context {
  const { isTrusted } = trust;
  const settings = new Settings(
    layers.filter(({ scope }) => isTrusted || scope !== 'project'),
    start.env,
  );
  const context = new Context(files, start, isTrusted ? withEnvFile(settings, files, start) : settings, isTrusted);
  addSettings(context, layers, trust);
  const extensions = loadExtensions(context);
  const prompt = loadSystemPrompt(context);
  loadInstructions(context, extensions);
  loadSkills(context, extensions, prompt);
  loadCommands(context, extensions);
  loadAgents(context, extensions, prompt);
  loadServers(context, extensions);
  if (isTrusted) reportMisplaced(context);
  return context;
}

const wouldLoad = ({ state }: LoadedEntry) => isInUse(state) || state === 'untrusted';

/** An entry is `untrusted` only if trust would let it load. Any other keeps the state that it would have even then. */
function withHeldBack(actual: Context, onceTrusted: Context): LoadedEntry[] {
  const heldBack = (entry: LoadedEntry): LoadedEntry => {
    const what = entry.kind === 'mcp-server' ? 'starts no server' : 'does not read this';
    const also =
      entry.kind === 'agent' && entry.state === 'untrusted' ? ' It then asks you to acknowledge the sub-agent.' : '';
    return {
      ...entry,
      state: 'untrusted',
      reason: `Gemini CLI ${what} until you trust this folder.${also}`,
      related: undefined,
    };
  };
  const entries = new Map(
    actual.list.entries.map((entry) => [keyOf(entry), entry.state === 'untrusted' ? heldBack(entry) : entry]),
  );
  for (const entry of onceTrusted.list.entries) {
    const known = entries.get(keyOf(entry));
    if (!known || (!wouldLoad(known) && wouldLoad(entry)))
      entries.set(keyOf(entry), wouldLoad(entry) ? heldBack(entry) : entry);
  }
  for (const entry of entries.values())
    if (entry.state === 'loaded' && entry.kind !== 'settings')
      entry.reason += ' But gemini -p refuses to start until you trust this folder.';
  return [...entries.values()];
}

function load(files: Files, start: Start): Loaded {
  const layers = findSettings(files, start);
  const found = findTrust(layers, files, start);
  const trusted = loadWith(files, start, layers, { ...found, isTrusted: true });
  const actual = found.isTrusted ? trusted : loadWith(files, start, layers, found);
  return {
    entries: found.isTrusted ? trusted.list.entries : withHeldBack(actual, trusted),
    findings: trusted.list.findings,
    trust: { isTrusted: found.isTrusted, reason: found.reason },
    whyStopped: actual.whyStopped,
  };
}

export const geminiLoader: Loader = { checkedAgainst: '0.72.0', load, whyIgnored };
