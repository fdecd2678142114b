import { appHandlers } from './app.ts';
import { chatHandlers } from './chat.ts';
import type { Context, Handlers } from './context.ts';
import { editHandlers } from './edit.ts';
import { knowledgeHandlers } from './knowledge.ts';
import { mcpHandlers } from './mcp.ts';
import { planHandlers } from './plans.ts';
import { settingsHandlers } from './settings.ts';
import { sourceHandlers } from './source.ts';
import { syncHandlers } from './sync.ts';
import { taskHandlers } from './tasks.ts';
import { trustHandlers } from './trust.ts';
import { variableHandlers } from './variables.ts';
import { workspaceHandlers } from './workspace.ts';

export function createHandlers(context: Context): Handlers {
  return {
    ...appHandlers(context),
    ...workspaceHandlers(context),
    ...sourceHandlers(context),
    ...settingsHandlers(context),
    ...trustHandlers(context),
    ...mcpHandlers(context),
    ...variableHandlers(context),
    ...knowledgeHandlers(context),
    ...taskHandlers(context),
    ...editHandlers(context),
    ...syncHandlers(context),
    ...planHandlers(context),
    ...chatHandlers(context),
  };
}
