// This loader follows Cursor's documentation, since the editor cannot be run against a mock. It starts in the folder
// that the editor opens.
import { FROM_DOCUMENTATION } from '../../../../shared/loading.ts';
import { Context } from '../editors/context.ts';
import type { Loader } from '../loader.ts';
import { loadInstructions, loadRules } from './instructions.ts';
import { loadPlugins } from './plugins.ts';
import { loadServersAndSettings } from './settings.ts';
import { loadCommandsAndAgents, loadSkills } from './skills.ts';
import { whyIgnored } from './why-ignored.ts';

export const cursorLoader: Loader = {
  checkedAgainst: FROM_DOCUMENTATION,
  load(files, start) {
    const context = new Context('cursor', files, start);
    loadInstructions(context);
    loadRules(context);
    loadSkills(context);
    loadCommandsAndAgents(context);
    loadServersAndSettings(context);
    loadPlugins(context);
    for (const kind of ['skill', 'command', 'agent', 'mcp-server'] as const) context.noteRepeats(kind);
    const reason = 'Cursor asks for no trust in a folder unless you turn that on, and Dotdeck cannot read its answers.';
    return context.finish({ isTrusted: null, reason });
  },
  whyIgnored,
};
