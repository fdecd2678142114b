/** The example's workspace has this ID. Any other ID but the global layer's is a real path. */
export const EXAMPLE_ID = 'example';

/** The sidebar lists the views in this order. */
export const VIEW_NAMES = {
  overview: 'Overview',
  layers: 'Layers',
  problems: 'Problems',
  approvals: 'Approvals',
  chat: 'Chat',
  tasks: 'Tasks',
  servers: 'MCP servers',
  knowledge: 'Knowledge',
  sync: 'Sync',
  settings: 'Settings',
} as const;
export type ViewId = keyof typeof VIEW_NAMES;
export const VIEW_IDS = Object.keys(VIEW_NAMES) as ViewId[];

export const isViewId = (text: string): text is ViewId => Object.hasOwn(VIEW_NAMES, text);

const ACTION_IDS = [
  'palette',
  'find',
  'new-chat',
  'new-entry',
  'skill-from-git',
  'history',
  'close-workspace',
  'copy-diagnostics',
  'install',
] as const;
export type ActionId = (typeof ACTION_IDS)[number];

/** The native menu can have the page run these commands. */
export const COMMAND_IDS = [...VIEW_IDS, ...ACTION_IDS];
export type CommandId = ViewId | ActionId;

/** Each shortcut is pressed with Ctrl or, on macOS, Cmd, and is written as Electron's accelerators are. */
export const SHORTCUTS: Partial<Record<CommandId, string>> = {
  ...Object.fromEntries(VIEW_IDS.map((id, index) => [id, String(index + 1)])),
  settings: ',',
  palette: 'K',
  find: 'F',
  'new-chat': 'N',
  'new-entry': 'Shift+N',
};
