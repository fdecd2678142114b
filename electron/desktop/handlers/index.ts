import { appHandlers } from './app.ts';
import { auditHandlers } from './audit.ts';
import { chatHandlers } from './chat.ts';
import type { Context, Handlers } from './context.ts';
import { costHandlers } from './cost.ts';
import { doctorHandlers } from './doctor.ts';
import { editHandlers } from './edit.ts';
import { createEditingService } from './edit-context.ts';
import { knowledgeHandlers } from './knowledge.ts';
import { mcpHandlers } from './mcp.ts';
import { runnerHandlers } from './runners.ts';
import { settingsHandlers } from './settings.ts';
import { skillHandlers } from './skills.ts';
import { sourceHandlers } from './source.ts';
import { switchHandlers } from './switch.ts';
import { syncHandlers } from './sync.ts';
import { taskHandlers } from './tasks.ts';
import { toolHandlers } from './tools.ts';
import { trustHandlers } from './trust.ts';
import { usageHandlers } from './usage.ts';
import { variableHandlers } from './variables.ts';
import { workspaceHandlers } from './workspace.ts';

export function createHandlers(context: Context): Handlers {
  const editing = createEditingService(context);
  return {
    ...appHandlers(context),
    ...workspaceHandlers(context),
    ...sourceHandlers(context),
    ...toolHandlers(context),
    ...costHandlers(context),
    ...usageHandlers(context),
    ...settingsHandlers(context, editing),
    ...trustHandlers(context),
    ...auditHandlers(context),
    ...doctorHandlers(context),
    ...mcpHandlers(context),
    ...variableHandlers(context),
    ...knowledgeHandlers(context),
    ...taskHandlers(context),
    ...editHandlers(context, editing),
    ...syncHandlers(context, editing),
    ...switchHandlers(context, editing),
    ...skillHandlers(context, editing),
    ...runnerHandlers(context),
    ...chatHandlers(context),
  };
}
