import type { Settings, SettingValues } from '../../shared/settings.ts';
import { hasQuorum } from '../config/combine.ts';
import type { ConfigDocument } from '../config/document.ts';
import { parseConfig } from '../config/parse.ts';
import { workspaceKeys } from '../config/protocol-settings.ts';
import { DotdeckError } from '../errors.ts';
import { MASK, maskText, maskValue } from '../secrets/masking.ts';
import type { Plan } from './plan/plan.ts';
import { setTomlValue } from './toml-edit.ts';
import { draftOfFile, readAt, revisionOf } from './whole-file.ts';

/** The main configuration file, seen from one workspace. */
export interface SettingsScope {
  file: string;
  workspace: string | null;
  userHome: string;
}

export const FIRST_FILE = `# Dotdeck's configuration. Comments and keys that you add here are kept.

[dotagents]
# Starting Dotdeck turned the .agents protocol on. Without this line it is off.
enabled = true
`;

const refuse = (message: string) => new DotdeckError('invalid_value', message);

function parse(file: string, text: string): ConfigDocument {
  return parseConfig(file, text.replace(/^\ufeff/, ''));
}

function open({ file, workspace, userHome }: SettingsScope, saved: string | null) {
  const text = saved ?? FIRST_FILE;
  const document = parse(file, text);
  const isQuorum = hasQuorum([document]);
  const leadName = isQuorum ? 'planner' : 'agent';
  const workspaceKey = workspaceKeys(document, workspace, userHome).at(-1) ?? workspace;
  return { text, tables: document.tables, isQuorum, leadName, workspaceKey } as const;
}

export function readSettings(scope: SettingsScope): Settings {
  const saved = draftOfFile(scope.file, null).readText(scope.file);
  const { tables, isQuorum, leadName, workspaceKey } = open(scope, saved);
  const { dotagents = {}, [leadName]: lead = {} } = tables;
  const own = workspaceKey ? tables.workspaces?.[workspaceKey] : undefined;
  const baseUrl = lead.parameters?.base_url;
  const values: SettingValues = {
    enabled: dotagents.enabled ?? false,
    global_enabled: dotagents.global_enabled ?? true,
    workspace_enabled: dotagents.workspace_enabled ?? true,
    workspace: dotagents.workspace ?? null,
    global_root: dotagents.global_root ?? null,
    workspace_root: dotagents.workspace_root ?? null,
    trusted_roots: dotagents.trusted_roots ?? [],
    selected_model_preset: dotagents.selected_model_preset ?? null,
    strictness: dotagents.strictness ?? 'compatibility',
    workspace_task_trust: dotagents.workspace_task_trust ?? 'prompt',
    global_task_trust: dotagents.global_task_trust ?? 'allow',
    provider: lead.provider ?? null,
    model: lead.model ?? null,
    api_key: lead.api_key ? maskValue(lead.api_key) : null,
    base_url: baseUrl ? maskText(baseUrl) : null,
    delegation: isQuorum
      ? (tables.quorum?.delegation ?? lead.delegation ?? true)
      : Boolean(lead.delegation || lead.tools?.includes('delegate')),
    workspace_trusted_roots: own?.trusted_roots ?? [],
    workspace_model_preset: own?.selected_model_preset ?? null,
  };
  return { file: scope.file, revision: revisionOf(saved), values };
}

function keyPathOf(name: keyof SettingValues, { isQuorum, leadName, workspaceKey }: ReturnType<typeof open>): string[] {
  switch (name) {
    case 'provider':
    case 'model':
    case 'api_key':
      return [leadName, name];
    case 'base_url':
      return [leadName, 'parameters', name];
    case 'delegation':
      return [isQuorum ? 'quorum' : 'agent', name];
    case 'workspace_trusted_roots':
    case 'workspace_model_preset':
      if (!workspaceKey) throw refuse('This setting belongs to a workspace. Open one first.');
      return [
        'workspaces',
        workspaceKey,
        name === 'workspace_model_preset' ? 'selected_model_preset' : 'trusted_roots',
      ];
    default:
      return ['dotagents', name];
  }
}

/** Changes these values and nothing else. Refused if the file is no longer at `revision`, or would not load. */
export function planSettings(scope: SettingsScope, revision: string | null, changes: Partial<SettingValues>): Plan {
  const draft = draftOfFile(scope.file, null);
  const saved = readAt(draft, scope.file, revision);
  if (changes.api_key && maskValue(changes.api_key) === MASK) {
    throw refuse('A key is never written into the file. Give the name of a variable that holds it, as ${NAME}.');
  }
  if (changes.base_url?.includes(MASK)) throw refuse('The base URL still holds a masked part. Type the whole address.');

  const file = open(scope, saved);
  let { text } = file;
  for (const name of Object.keys(changes) as (keyof SettingValues)[]) {
    const value = changes[name];
    if (value !== undefined)
      text = setTomlValue(text, keyPathOf(name, file), typeof value === 'string' ? value.trim() || null : value);
  }
  // Listing the tool turns delegation on as well.
  const tools = file.tables.agent?.tools;
  if (changes.delegation === false && tools)
    text = setTomlValue(
      text,
      ['agent', 'tools'],
      tools.filter((tool) => tool !== 'delegate'),
    );

  parse(scope.file, text);
  draft.writeText(scope.file, text);
  return draft.toPlan(`Change settings: ${Object.keys(changes).join(', ')}`);
}
