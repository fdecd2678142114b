// This is what Codex loads. Two things cut across all kinds, and are settled here: trust, and a config that stops it.
import type { FolderTrust } from '../../../../shared/inspection.ts';
import { TOOL_NAMES } from '../../../../shared/loading.ts';
import { isInside } from '../../../fs/confinement.ts';
import { ASSUMED_TRUST, EntryList } from '../entries.ts';
import type { Files } from '../files.ts';
import { shownPath } from '../folders.ts';
import type { Finding, Loaded, Loader, Start } from '../loader.ts';
import { keyOf } from '../names.ts';
import { loadAgents } from './agents.ts';
import { type Context, readConfig } from './config.ts';
import { loadInstructions } from './instructions.ts';
import type { TrustRecord } from './places.ts';
import { loadPlugins } from './plugins.ts';
import { loadServers } from './servers.ts';
import { loadSettings } from './settings.ts';
import { skillRoots } from './skill-folders.ts';
import { loadSkills } from './skills.ts';
import { explainer } from './why-ignored.ts';

/** `whyIgnored` is asked about every other tool's file, so it keeps what `load` worked out for the same start. */
const explainers = new WeakMap<Start, ReturnType<typeof explainer>>();

function loadWith(files: Files, start: Start, skills: 'all' | 'of plugins'): Context {
  const context = { files, start, config: readConfig(files, start), list: new EntryList(TOOL_NAMES.codex) };
  loadInstructions(context);
  const plugins = loadPlugins(context);
  loadSkills(skills === 'all' ? skillRoots(context, plugins.skillRoots) : plugins.skillRoots, context);
  loadAgents(context);
  loadServers(plugins.servers, context);
  loadSettings(context);
  return context;
}

function describeRecord(record: TrustRecord | undefined, { config, start }: Context): string {
  const file = shownPath(config.user.file, start);
  if (!record) return `${file} does not record this project as trusted.`;
  return `${file} records ${shownPath(record.folder, start)} as ${record.level === 'trusted' ? 'trusted' : 'untrusted'}.`;
}

function trustOf(context: Context): FolderTrust {
  const { config, start } = context;
  if (start.assumeTrusted) return ASSUMED_TRUST;
  const refused = config.layers.find(({ isTrusted }) => !isTrusted);
  const record = config.distrust ?? (refused ? refused.record : config.record);
  if (record?.level === 'trusted') return { isTrusted: true, reason: describeRecord(record, context) };
  const gets = config.distrust
    ? 'only its skills'
    : 'its instructions and skills, but not its settings, servers or sub-agents';
  return { isTrusted: false, reason: `${describeRecord(record, context)} Codex loads ${gets}.` };
}

/** What trust would add is found by loading again as if it were given. Its faults are worth knowing beforehand. */
function addUntrusted(context: Context): void {
  const { files, start, config, list } = context;
  const refused = config.layers.filter(({ isTrusted }) => !isTrusted);
  if (refused.length === 0 && !config.distrust) return;
  const trusted = loadWith(files, { ...start, assumeTrusted: true }, 'of plugins').list;

  const known = new Set(list.entries.map(keyOf));
  for (const entry of trusted.entries.filter((each) => !known.has(keyOf(each)))) {
    if (entry.state === 'rejected') {
      const stopsNow = config.stops.some(({ layer }) => layer.file === entry.path);
      list.add(stopsNow ? entry : { ...entry, reason: `${entry.reason} This matters once Codex trusts the project.` });
      continue;
    }
    const layer = refused.find(({ folder }) => isInside(entry.path, folder));
    const record = layer ? layer.record : (config.distrust ?? refused[0]?.record);
    const { cut, fix, hiddenBy, ...rest } = entry;
    const reason = `Codex takes this only from a project that it trusts. ${describeRecord(record, context)}`;
    list.add(
      entry.state === 'ignored' && !cut ? entry : { ...rest, state: 'untrusted', reason, related: [config.user.file] },
    );
  }
  const isInRefused = ({ path: file }: Finding) => refused.some(({ folder }) => isInside(file, folder));
  list.findings.push(...trusted.findings.filter(isInRefused));
}

function whyStopped({ config, files, start }: Context): string | undefined {
  if (start.env.CODEX_HOME && !files.isFolder(config.home))
    return `Codex does not start while CODEX_HOME names ${config.home}, which is no folder.`;
  const [stop] = config.stops;
  return stop && `Codex does not start until ${shownPath(stop.layer.file, start)} is fixed.`;
}

function load(files: Files, start: Start): Loaded {
  const context = loadWith(files, start, 'all');
  addUntrusted(context);
  const loaded = context.list.finish(trustOf(context));
  const listed = new Map(loaded.entries.map(({ path: file }) => [files.realPath(file), file]));
  explainers.set(start, explainer(context, listed));
  return { ...loaded, whyStopped: whyStopped(context) };
}

export const codexLoader: Loader = {
  checkedAgainst: '0.177.3',
  load,
  whyIgnored: (file, _files, start) => explainers.get(start)?.(file),
};
