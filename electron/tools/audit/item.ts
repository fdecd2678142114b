// These types describe what a finder finds: an item, the place where it stands, and when it takes effect.
import type { Asks, AuditedToolId, AuditKind, Stage } from '../../../shared/audit-words.ts';
import type { ToolFix } from '../load/loader.ts';

export interface Timing {
  stage: Stage;
  /** The phrase reads like "when a session starts". */
  when: string;
}

/** Nothing in a file takes effect until its condition holds, and so no sooner than the condition's stage. */
export interface Condition {
  stage: Stage;
  /** The phrase reads like "if the tool starts in packages/api". */
  when: string;
  /** The condition is that the tool starts in a folder below the workspace. */
  isNested?: boolean;
}

export interface Gate {
  asks: Asks;
  /** The sentence names the tool, and says what it asks. */
  reason: string;
}

/** A place is a folder as one tool would use it. */
export interface Place {
  tool: AuditedToolId;
  /** Commands start in this folder, and the tools' variables for the project stand for it. */
  folder: string;
  conditions: readonly Condition[];
  /** The tool sets these further variables to folders, as it does `CLAUDE_PLUGIN_ROOT`. */
  variables?: Readonly<Record<string, string>>;
  /** This file's setting led here, so a repository's setting cannot lead out of it. */
  namedIn?: string;
}

export interface Source extends Place {
  path: string;
}

/** A command is a line for a shell, or a program and its arguments. */
export interface Command {
  run: string | readonly string[];
  /** The folder is as written, and may be relative to the place's. */
  cwd?: string;
  env?: Readonly<Record<string, string>>;
}

/** A finder describes an item so. Its texts are as written, and may hold secrets. */
export interface Description {
  kind: AuditKind;
  /** An item keeps its name when its command is edited, so a change can be told from a new item. */
  name: string;
  line: number;
  /** The phrase reads like "Runs a command". It holds none of the repository's text. */
  what: string;
  /** The text is the command or the setting, with all that bears on what it does. */
  text: string;
  /** The fingerprint covers this plain data. Tools that read the same item must give the same name and definition. */
  definition: unknown;
  timing: Timing;
  gate: Gate;
  /** The item has this condition beside those of its file. */
  condition?: Condition;
  /** The fingerprint also covers the scripts that these commands name. */
  commands?: readonly Command[];
  /** It covers these files as well. Each path is absolute, and one that ends in a separator stands for a whole folder. */
  files?: readonly string[];
  /** The tool installs these packages, as in `some-plugin@1.2.3`. */
  packages?: readonly string[];
  /** The user can switch the item off with this change to a file of their own. */
  offSwitch?: ToolFix;
  /** The user's own settings have done so, and the gate's reason names them. */
  isOff?: boolean;
}

/** A shared reader describes an item, and the tool's finder adds its gate and whatever else differs. */
export type Adjustment = Partial<Description> & Pick<Description, 'gate'>;

export interface FoundItem extends Description {
  source: Source;
}

export const AT_START: Timing = { stage: 'opening', when: 'when a session starts' };
export const ON_OPENING: Timing = { stage: 'opening', when: 'when the folder is opened' };
export const EACH_CALL: Timing = { stage: 'session', when: 'whenever the model calls a tool' };
export const EACH_COMMAND: Timing = { stage: 'session', when: 'whenever the model runs a command' };
export const IN_SESSION: Timing = { stage: 'session', when: 'throughout a session' };

export const IF_INSTALLED: Condition = { stage: 'inactive', when: 'if you install this plugin' };
export const IF_SWITCHED_ON: Condition = { stage: 'inactive', when: 'if it is switched on' };

/** The folder is named from the repository's root. */
export function ifStartedIn(folder: string): Condition {
  return { stage: 'opening', when: `if the tool starts in ${folder}`, isNested: true };
}

export function onlyIf<Where extends Place>(place: Where, condition: Condition): Where {
  return { ...place, conditions: [...place.conditions, condition] };
}
