// The parts of a plan that switches entries off or on work on this context, and report through it.
import { listSome } from '../../../shared/count.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import type { Overrides } from '../../config/protocol-settings.ts';
import type { SwitchPattern } from '../../config/switch-patterns.ts';
import type { Listings } from '../../cost/listings.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { LookUp } from '../secret-references.ts';
import type { EarlierTexts } from './earlier-texts.ts';

export interface SwitchOrder {
  enabled: boolean;
  targets: readonly SwitchPattern[];
  isGlobal: boolean;
  /** The notes then name no command or option. */
  isInWindow?: boolean;
}

/** These sentences say what the user can do next, in the words of the front end that asked. */
export function adviceFor({ enabled, isInWindow }: SwitchOrder) {
  const way = enabled ? 'on' : 'off';
  return isInWindow
    ? {
        everywhere: `Switch it ${way} everywhere instead.`,
        here: `Switch it ${way} in this workspace instead.`,
        measure: 'measure the server',
        switch: (target: string, isGlobal = false) => `switch ${way} ${target}${isGlobal ? ' everywhere' : ''}`,
      }
    : {
        everywhere: 'Add --global.',
        here: 'Leave out --global.',
        measure: 'run "dotdeck context --measure"',
        switch: (target: string, isGlobal = false) =>
          `run: dotdeck ${enabled ? 'enable' : 'disable'} '${target}'${isGlobal ? ' --global' : ''}`,
      };
}

export interface SwitchSources {
  resolution: Resolution;
  /** The tools start in the workspace, with the trust that they recorded. */
  inspection: Inspection;
  /** `dotdeck.toml` names these tools, so they are in use even if they have no file yet. */
  team: readonly OtherToolId[];
  listings: Listings;
  lookUp: LookUp;
  /** The configuration was loaded with these options, and is loaded with them again if the plan changes it. */
  overrides: Overrides;
}

export interface SwitchContext extends SwitchOrder, SwitchSources {
  report: SwitchReport;
  earlier: EarlierTexts;
}

const MAX_NAMES = 3;

export const someOf = (names: readonly string[]) => listSome(names, MAX_NAMES);

/** Entries of which the same is said share one note, so that hundreds of them still make a short list. */
export class SwitchReport {
  /** Something was as the user wants it before the plan. */
  hasSettled = false;
  /** Something stays as the user does not want it. */
  hasObstacle = false;
  readonly #names = new Map<string, Set<string>>();

  note(name: string, sentence: string): void {
    this.#names.set(sentence, (this.#names.get(sentence) ?? new Set<string>()).add(name));
  }

  settled(name: string, sentence: string): void {
    this.hasSettled = true;
    this.note(name, sentence);
  }

  obstacle(name: string, sentence: string): void {
    this.hasObstacle = true;
    this.note(name, sentence);
  }

  /** One file that cannot be changed stops nothing else. The result is undefined then. */
  attempt<Result>(names: readonly string[], work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof DotdeckError) || error.code === 'file_changed') throw error;
      for (const name of names) this.obstacle(name, error.message);
      return undefined;
    }
  }

  notes(): string[] {
    return [...this.#names].map(([sentence, names]) => `${someOf([...names])}: ${sentence}`);
  }
}

/** The name is the target that would find just this entry, or these tools of a server. */
export const targetName = ({ kind, id }: { kind: string; id: string }, serverTools?: string) =>
  serverTools === undefined ? `${kind}:${id}` : `mcp-tool:${id}/${serverTools}`;
