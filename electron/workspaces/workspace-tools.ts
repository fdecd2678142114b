// The window asks about a workspace's other tools through this class. It is loaded at launch, so it imports the
// loaders when they are first needed.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { InspectionView, ToolStart } from '../../shared/inspection.ts';
import { realPathOf } from '../fs/follow-links.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { LiveInspection } from '../inspection/live-inspection.ts';
import { notChecked } from '../inspection/not-checked.ts';
import type { InspectOptions } from '../inspection/options.ts';
import { inspectOptionsOf } from '../inspection/options.ts';
import type { AlsoTools } from '../inspection/window-view.ts';
import { warnOfFailure } from '../protocol/resolution-source.ts';
import { type Activation, standInsOf } from '../trust/activation.ts';
import type { Audit } from '../trust/audit/audit.ts';
import type { AuditStudy } from './audit-study.ts';
import type { Services } from './services.ts';
import type { Workspace } from './workspace.ts';

interface Events {
  /** An answer of `view`, or the text of a file in it, is now another. */
  change: [];
  /** The `diagnostics` may be others. */
  problems: [];
  /** `audit` would now give another audit, whose report may be the same. */
  audited: [];
}

/** Nothing is read or watched until the first question, or until `follow`. */
export class WorkspaceTools extends EventEmitter<Events> {
  readonly #workspace: Workspace;
  readonly #services: Services;
  readonly #within: string | undefined;
  /** A file that was shown stays open to its editor when it is deleted, or when no tool names it any more. */
  readonly #shown = new Map<string, string>();
  readonly #onWorkspaceChange = () => {
    this.follow();
    // There is no audit while the configuration does not load.
    const [before, { error }] = [this.#error, this.#workspace.state];
    this.#error = error;
    if (before || error) this.emit('audited');
  };
  #error: Error | undefined;
  #running: { live: LiveInspection<AuditStudy>; options: InspectOptions } | undefined;
  /** This says why no inspection has started, as when Dotdeck's own files were replaced while it ran. */
  #startFailure: Diagnostic[] = [];
  #isFollowing = false;
  readonly #closing = new AbortController();

  /** The tools see nothing outside `within`, if that is given. */
  constructor(workspace: Workspace, services: Services, within?: string) {
    super();
    this.#workspace = workspace;
    this.#services = services;
    this.#within = within;
  }

  /** Long work for the window ends on this signal, which closing the workspace or quitting gives. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  get diagnostics(): Diagnostic[] {
    return this.#running?.live.diagnostics ?? this.#startFailure;
  }

  /** This is the last inspection for the default start, if one has been made. */
  get latest(): Inspection | undefined {
    return this.#running?.live.latest;
  }

  /** The inspection starts, and then follows the disk. Its failures are among the `diagnostics`. */
  follow(): void {
    this.#live().catch((error) => {
      // A workspace that cannot be read says so itself.
      const config = this.#workspace.state.activation?.resolution.config;
      if (error instanceof DotdeckError) return;
      warnOfFailure(error);
      if (!config) return;
      const { workspace, userHome } = config;
      this.#startFailure = [
        notChecked(error, { layer: workspace ? 'workspace' : 'global', path: workspace ?? userHome }),
      ];
      this.emit('problems');
    });
  }

  /** An inspection that has started looks at everything again, and one that could not start is tried again. */
  async refresh(): Promise<void> {
    if (!this.#running && this.#startFailure.length > 0) this.follow();
    await this.#running?.live.refresh();
  }

  async view({ alsoTools, ...start }: ToolStart & { alsoTools?: AlsoTools } = {}): Promise<InspectionView> {
    const live = await this.#live();
    const { toWindowView } = await import('../inspection/window-view.ts');
    const [chosen, { inspection }] = [await live.answer(start), await live.answer()];
    const activation = this.#activation();
    const effects = { withheld: activation.withheld, standIns: standInsOf(activation) };
    return toWindowView(chosen, { inspection, resolution: activation.resolution, effects }, alsoTools);
  }

  /** These are the inspections behind `view`: the chosen start's, and the workspace's, where Dotdeck's agent starts. */
  async inspections(
    start: ToolStart,
  ): Promise<{ inspection: Inspection; ownInspection: Inspection; activation: Activation }> {
    const live = await this.#live();
    const [chosen, own] = [await live.answer(start), await live.answer()];
    return { inspection: chosen.inspection, ownInspection: own.inspection, activation: this.#activation() };
  }

  /** The files are read again, as they must be before a fix is planned. */
  async inspect(start?: ToolStart): Promise<Inspection> {
    return (await (await this.#live()).answer(start, { fresh: true })).inspection;
  }

  /** The last audit is given, unless it must be `fresh`. It follows the disk from now on. */
  async audit(options?: { fresh: boolean }): Promise<Audit> {
    return (await (await this.#live()).study(options)).audit;
  }

  async names(file: string): Promise<boolean> {
    return (await this.#verdictsOn(file)).length > 0;
  }

  /** The result is undefined for a file that no inspection names. The method throws for one that may not be shown. */
  async realPathOf(file: string): Promise<string | undefined> {
    const verdicts = await this.#verdictsOn(file);
    const checked = verdicts.length > 0 ? verdicts.find(({ realPath }) => realPath)?.realPath : this.#shown.get(file);
    if (checked === undefined) {
      if (verdicts[0]?.refusal) throw new DotdeckError('not_opened', verdicts[0].refusal);
      return undefined;
    }
    // A link that was put in its way since then has not been through confinement.
    if (realPathOf(file) !== checked)
      throw new DotdeckError('not_opened', 'This now leads elsewhere than when Dotdeck looked at it.');
    if (existsSync(checked)) this.#shown.set(file, checked);
    return this.#shown.get(file) === checked ? checked : undefined;
  }

  async close(): Promise<void> {
    this.#closing.abort(new DotdeckError('stopped', 'The workspace was closed.'));
    this.#workspace.off('change', this.#onWorkspaceChange);
    this.removeAllListeners();
    await this.#running?.live.close();
  }

  async #verdictsOn(file: string) {
    const live = await this.#live();
    await live.answer();
    return [...live.answers, live.latestStudy].flatMap((each) => each?.named.get(file) ?? []);
  }

  #activation(): Activation {
    const { activation, error } = this.#workspace.state;
    if (!activation) throw error;
    return activation;
  }

  /** The login shell's variables can move a tool's folder. The app asks for them once its page has been painted. */
  async #live(): Promise<LiveInspection<AuditStudy>> {
    if (!this.#isFollowing && !this.closed.aborted) this.#workspace.on('change', this.#onWorkspaceChange);
    this.#isFollowing = true;
    await Promise.all([this.#workspace.loaded(), this.#services.environment.ready]);
    this.#error ??= this.#workspace.state.error;
    const { LiveInspection } = await import('../inspection/live-inspection.ts');
    if (this.closed.aborted) throw new DotdeckError('unknown_workspace', 'That workspace is not open.');
    const { config } = this.#activation().resolution;
    const options = { ...inspectOptionsOf(config, this.#services.environment.ofShell()), within: this.#within };
    const old = this.#running;
    if (old && isDeepStrictEqual(old.options, options)) return old.live;

    const live = new LiveInspection({
      inspect: options,
      resolution: () => this.#workspace.state.activation?.resolution,
      makeStudy: async (each) => (await import('./audit-study.ts')).auditStudyOf(each, this.#services),
      onStudy: () => this.emit('audited'),
      onChange: () => this.emit('change'),
      onProblems: () => this.emit('problems'),
    });
    this.#running = { live, options };
    if (old) {
      // The configuration now trusts other folders.
      this.#shown.clear();
      this.emit('change');
      this.emit('audited');
      await old.live.close();
    }
    return live;
  }
}
