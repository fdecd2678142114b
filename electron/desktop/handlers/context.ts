import type { Input, Output, RequestName, Send } from '../../../shared/ipc.ts';
import type { AppState } from '../../../shared/workspace.ts';
import type { Host } from '../../host.ts';
import type { WorkspaceList } from '../../workspaces/workspace-list.ts';
import type { AdapterInstalls } from '../adapter-installs.ts';
import type { WorkspaceFeed } from '../feed.ts';
import type { MissedNotices } from '../notifications.ts';
import type { SkillFetches } from '../skill-fetches.ts';
import type { LoginItem } from '../start-at-login.ts';
import type { Log } from '../support/log.ts';

export type Handlers = { [Name in RequestName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };
/** The type picks the handlers of the requests whose names start with `Area.`. */
export type HandlersOf<Area extends string> = Pick<Handlers, Extract<RequestName, `${Area}.${string}`>>;

/** Only Electron can do these things. Handlers get them passed in, so that they run without Electron too. */
export interface DesktopActions {
  chooseFolder(): Promise<string | undefined>;
  chooseJsonFile(): Promise<string | undefined>;
  chooseWhereToSave(suggestedName: string): Promise<string | undefined>;
  openLink(url: string): Promise<void>;
  reveal(path: string): void;
  copyText(text: string): void;
}

export interface Context {
  host: Host;
  workspaces: WorkspaceList;
  feedOf(workspaceId: string): WorkspaceFeed;
  installs: AdapterInstalls;
  fetches: SkillFetches;
  shell: DesktopActions;
  loginItem: LoginItem;
  log: Log;
  missed: MissedNotices;
  send: Send;
  userHome: string;
}

export function appStateOf({ workspaces, userHome }: Pick<Context, 'workspaces' | 'userHome'>): AppState {
  return { ...workspaces.state, userHome, platform: process.platform };
}
