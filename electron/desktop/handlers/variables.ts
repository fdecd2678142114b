import { saveVariable, variablesOf } from '../../workspaces/variables.ts';
import type { Context, HandlersOf } from './context.ts';

export function variableHandlers({ workspaces, host: { services } }: Context): HandlersOf<'variables'> {
  return {
    'variables.list': ({ workspaceId }) => variablesOf(workspaces.get(workspaceId), services),
    'variables.save': ({ name, value }) => saveVariable(name, value, services),
    'variables.forget': ({ name }) => saveVariable(name, null, services),
  };
}
