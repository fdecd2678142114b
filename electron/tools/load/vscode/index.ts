// This loader follows the documentation and the source of VS Code's own (Local) chat sessions, with the default profile.
// It starts in the folder that the editor opens.
import path from 'node:path';
import { FROM_DOCUMENTATION, isInUse } from '../../../../shared/loading.ts';
import { isInside } from '../../../fs/confinement.ts';
import { Context } from '../editors/context.ts';
import { notSkillFile, openedElsewhere } from '../editors/why-ignored.ts';
import { relativeName } from '../folders.ts';
import type { AgentFile, Loader, Start } from '../loader.ts';
import { loadHooks } from './hooks.ts';
import { loadInstructions, loadRules, PROJECT_FILES } from './instructions.ts';
import { LOCATIONS } from './places.ts';
import { loadPlugins } from './plugins.ts';
import { DISCOVERY, discoverableFiles, loadServers, PROJECT_SERVER_FILES, settleServers } from './servers.ts';
import { Settings } from './settings.ts';
import { loadSkillsCommandsAndAgents } from './skills.ts';

const PLACES = new Set([...Object.keys(PROJECT_FILES), ...Object.values(LOCATIONS).flatMap(({ usual }) => usual)]);
const ENDINGS: Record<string, string> = { rule: '.instructions.md', command: '.prompt.md', agent: '.md' };

/** The file lies in one of the usual locations, and yet was not taken from it. */
function whyPassedOver(file: AgentFile): string | undefined {
  const { kind, place, folder } = file;
  const ending = place === '.claude/rules' ? '.md' : ENDINGS[kind];
  if (ending && !file.path.endsWith(ending)) return `VS Code reads only files that end in ${ending} in ${place}.`;
  const depth = relativeName(file.path, path.join(folder, place)).split('/').length;
  if (kind === 'skill' && depth > 2) return `VS Code finds a skill only in a folder directly within ${place}.`;
  if ((kind === 'agent' || kind === 'command') && depth > 1)
    return `VS Code does not search the folders within ${place}.`;
  return notSkillFile('VS Code', file);
}

function whyIgnored(file: AgentFile, start: Start): string | undefined {
  const { place, folder } = file;
  const source = Object.entries(discoverableFiles(start)).find(([, each]) => each === file.path)?.[0];
  if (source) return `VS Code takes servers from this file only if "${source}" is on in ${DISCOVERY}.`;
  if (place === 'copilot-instructions.md') return 'VS Code looks for this file in .github.';
  if (place === '.github/chatmodes') return 'VS Code has replaced chat modes with custom agents, in .github/agents.';
  if (folder === start.home) return PLACES.has(`~/${place}`) ? whyPassedOver(file) : undefined;
  if (folder !== start.cwd && PROJECT_SERVER_FILES.some((name) => name === place))
    return openedElsewhere('VS Code', file, start);
  if (!PLACES.has(place)) return undefined;
  const passedOver = whyPassedOver(file);
  if (passedOver || folder === start.cwd) return passedOver;
  const hint = ' It searches the folders above that only with chat.useCustomizationsInParentRepositories.';
  return openedElsewhere('VS Code', file, start) + (isInside(start.cwd, folder) ? hint : '');
}

export const vscodeLoader: Loader = {
  checkedAgainst: FROM_DOCUMENTATION,
  load(files, start) {
    const context = new Context('vscode', files, start);
    const settings = new Settings(files, start);
    loadInstructions(context, settings);
    loadRules(context, settings);
    loadSkillsCommandsAndAgents(context, settings);
    loadServers(context, settings);
    loadHooks(context, settings);
    loadPlugins(context, settings);
    settleServers(context, settings);
    context.shadowRepeats('skill');
    context.noteRepeats('command');
    context.noteRepeats('agent');

    const allOff = settings.get('chat.disableAIFeatures');
    if (allOff?.value === true) {
      const off = settings.switchedOff('chat.disableAIFeatures', allOff.file);
      for (const entry of context.entries)
        if (isInUse(entry.state) || entry.state === 'rejected') Object.assign(entry, off);
      context.findings.length = 0;
    }
    settings.addFiles(context);
    const reason =
      'VS Code keeps its trust where Dotdeck cannot read it. This is what it loads in a folder that you trust.';
    return context.finish({ isTrusted: null, reason });
  },
  whyIgnored(file, _files, start) {
    const reason = whyIgnored(file, start);
    return reason ? { reason } : undefined;
  },
};
