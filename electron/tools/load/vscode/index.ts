// This loader follows the documentation and the source of VS Code's own (Local) chat sessions, with the default profile.
// It starts in the folder that the editor opens.
import { FROM_DOCUMENTATION, isInUse } from '../../../../shared/loading.ts';
import { Context } from '../editors/context.ts';
import type { Loader } from '../loader.ts';
import { loadHooks } from './hooks.ts';
import { loadInstructions, loadRules } from './instructions.ts';
import { loadPlugins } from './plugins.ts';
import { loadServers, settleServers } from './servers.ts';
import { Settings } from './settings.ts';
import { loadSkillsCommandsAndAgents } from './skills.ts';
import { whyIgnored } from './why-ignored.ts';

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
  whyIgnored,
};
