// The window and the command line change a user's files through this service alone. It is loaded at launch, so it
// imports each planner when that is first needed.
import { basename } from 'node:path';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Edit, JournalRecord, PlanView } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { Settings, SettingsChange } from '../../shared/settings.ts';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import type { Activation, EntryApproval } from '../trust/activation.ts';
import { type Baseline, type EditContext, isTooLargeToPreview, requireResolution } from './context.ts';
import type { FixSelection } from './fixes/plan-fixes.ts';
import { findIncompleteChanges, type IncompleteChange } from './plan/incomplete.ts';
import type { Journal } from './plan/journal.ts';
import type { Plan } from './plan/plan.ts';
import type { Preview } from './preview/preview.ts';
import type { LookUp } from './secret-references.ts';

const loadText = () => import('./text.ts');
const loadEntries = () => import('./entries/plan-entry-edit.ts');
const loadFixes = () => import('./fixes/plan-fixes.ts');
const loadToolFixes = () => import('./fixes/plan-tool-fix.ts');
const loadAccepted = () => import('./accept-findings.ts');
const loadQuickSettings = () => import('./settings/quick-settings.ts');
const loadSettingsPreview = () => import('./settings/preview-settings.ts');

const MAX_PENDING_PLANS = 20;

export interface EditingOptions {
  /** The journal lies in this folder, which is Dotdeck's own. */
  home: string;
  /** The look-up tells what `${NAME}` would stand for. Loading it may have to wait for the login shell. */
  loadLookUp(): Promise<LookUp>;
  /** A terminal's output may be logged, so every diff there is masked. The window shows Dotdeck's own files as written. */
  masksEveryDiff?: boolean;
  /** Each write runs inside this function, from start to end without a pause. */
  guardWrite?<Result>(write: () => Result): Result;
  afterWrite?(): Promise<void>;
}

export interface ApplyOptions {
  /** The user has agreed to the `.agents` folder that the plan would create. */
  create?: boolean;
  /** The approvals are read afresh for a plan that needs any, so that nothing gets round an approval by being moved. */
  readApprovals?(): Promise<readonly EntryApproval[]>;
}

function missingApprovals({ needsApproval }: Plan, approvals: readonly EntryApproval[] = []): Plan['needsApproval'] {
  const approved = approvals.filter(({ state }) => state === 'approved');
  return needsApproval.filter(
    ({ kind, id, fingerprint }) =>
      !approved.some((item) => item.entry.kind === kind && item.entry.id === id && item.fingerprint === fingerprint),
  );
}

/** A front end that follows the other tools' files also shows what a plan changes for those tools. */
async function withToolEffects(plan: Plan, { tools, resolution }: Baseline): Promise<Plan> {
  if (!resolution || !tools.latest || plan.steps.length === 0) return plan;
  const unknown = (why: string) => ({
    ...plan,
    notes: [...plan.notes, `The effects on other tools are not known. ${why}`],
  });
  if (isTooLargeToPreview(tools.latest)) return unknown('There are too many agent files to work them out quickly.');
  const { toolEffectsOf } = await import('./preview/tool-effects.ts');
  try {
    return { ...plan, effects: await toolEffectsOf(await tools.inspect(), plan.steps) };
  } catch (error) {
    // The edit may be the very one that removes the cause.
    if (!(error instanceof DotdeckError)) throw error;
    return unknown(error.message);
  }
}

/** One of Dotdeck's own problems may name tools too, once it is joined with theirs. It keeps its own fix. */
function isOnlyOfTools({ tools, code, source }: Diagnostic, { resolution }: Baseline): boolean {
  // Invisible characters are also found in files that the scan never reads, and are no one tool's problem.
  return (
    (Boolean(tools) || code === 'invisible_text') &&
    !resolution?.diagnostics.some((own) => own.code === code && own.source.path === source.path)
  );
}

/** Each method that plans gives a view to show, and keeps the plan, so that `apply` writes just what was shown. */
export class EditingService {
  readonly #options: EditingOptions;
  readonly #pending = new Map<string, Plan>();

  constructor(options: EditingOptions) {
    this.#options = options;
  }

  async plan(context: EditContext, edit: Edit): Promise<PlanView> {
    if (edit.type === 'undo') return this.planUndo(context, edit.journalId, edit.discardEditsIn);
    if (edit.type === 'text') {
      const { plan, isToolSettings } = await (await loadText()).planText(context, edit);
      return this.#present(await withToolEffects(plan, context), context, isToolSettings || undefined);
    }
    if (edit.type === 'auditSwitchOff') return this.propose(await this.#planOffSwitch(context, edit), context);
    if (
      edit.type === 'toolFix' ||
      (edit.type === 'fix' && edit.diagnostics.some((each) => isOnlyOfTools(each, context)))
    )
      return this.propose(await this.#planToolFix(context, edit), context);
    return this.#present(await this.#planEdit(context, edit), context);
  }

  async planSettings(context: EditContext, change: SettingsChange): Promise<PlanView> {
    return this.#present(await (await loadSettingsPreview()).planWithPresetNotes(context, change), context);
  }

  async planFixes(baseline: Baseline, selection: FixSelection): Promise<PlanView> {
    return this.#present(await this.#planSelectedFixes(baseline, selection), baseline);
  }

  /** With no ID, the plan undoes the latest change that still stands. */
  async planUndo(baseline: Baseline, journalId?: string, discardEditsIn?: readonly string[]): Promise<PlanView> {
    const { planUndoIn } = await import('./undo.ts');
    // The undo of an export shows other tools' files.
    const plan = planUndoIn(await this.#journal(), baseline, journalId, discardEditsIn);
    return this.propose(await withToolEffects(plan, baseline), baseline);
  }

  /**
   * A plan that was made elsewhere, such as an import's or an export's, comes in here. Its diffs are masked, because
   * other tools' files hold literal secrets, which the window is never sent. With a baseline, its effects are shown
   * too.
   */
  propose(plan: Plan, baseline?: Baseline, { hidesNewTexts = false } = {}): Promise<PlanView> {
    return this.#present(plan, baseline, true, hidesNewTexts);
  }

  /** The result is the ID of the journal's record, or null when there was nothing to change. */
  async apply(planId: string, options: ApplyOptions = {}): Promise<string | null> {
    const plan = this.#pending.get(planId);
    if (!plan) throw new DotdeckError('stale', 'That preview has expired. Make the change again.');
    return this.#write(plan, options);
  }

  /** The fixes are made at once, for a caller that shows no diff. The result is the plan's notes. */
  async applyFixes(baseline: Baseline, selection: FixSelection, options: ApplyOptions): Promise<string[]> {
    const plan = await this.#planSelectedFixes(baseline, selection);
    await this.#write(plan, options);
    return plan.notes;
  }

  async history({ workspace, resolution }: Baseline): Promise<JournalRecord[]> {
    return (await this.#journal()).list(workspace, resolution?.config.protocol.globalRoot);
  }

  incompleteChanges(): IncompleteChange[] {
    return findIncompleteChanges(this.#options.home);
  }

  /**
   * One incomplete change or, with no ID, each of them is no longer pointed out. The result lists the dismissed
   * changes.
   */
  async dismiss(journalId?: string): Promise<IncompleteChange[]> {
    const journal = await this.#journal();
    const changes = this.incompleteChanges().filter(({ id }) => !journalId || id === journalId);
    for (const { id } of changes) journal.dismiss(id);
    return changes;
  }

  async openText(context: EditContext, path: string): Promise<{ text: string; revision: string }> {
    return (await loadText()).openText(context, path);
  }

  async checkText(context: EditContext, path: string, text: string): Promise<Preview> {
    return (await loadText()).checkText(context, path, text);
  }

  async readSettings(context: EditContext): Promise<Settings> {
    const { readSettings, settingsScopeOf } = await import('./settings/settings.ts');
    return readSettings(settingsScopeOf(context));
  }

  /**
   * The result is what would be in use once these settings are saved, so that a trial sends a key only where a save
   * would.
   */
  async trySettings(context: EditContext, change: SettingsChange): Promise<Activation> {
    return (await loadSettingsPreview()).activationWith(context, change);
  }

  async #planEdit(
    context: EditContext,
    edit: Exclude<Edit, { type: 'undo' | 'text' | 'toolFix' | 'auditSwitchOff' }>,
  ): Promise<Plan> {
    const { loadLookUp } = this.#options;
    switch (edit.type) {
      case 'accept': {
        const [{ planAcceptance, planStopAccepting }, resolution] = [await loadAccepted(), requireResolution(context)];
        if (edit.reason === null) return planStopAccepting(resolution, edit.diagnostics);
        return planAcceptance(resolution, edit.diagnostics, edit.reason);
      }
      case 'fix':
        if (edit.diagnostics.every(({ code }) => code === 'unmatched_acceptance'))
          return (await loadAccepted()).planRemoveUnmatched(requireResolution(context), edit.diagnostics);
        return (await loadFixes()).planFixes(requireResolution(context), edit.diagnostics, await loadLookUp());
      case 'turnProtocolOn':
        return (await loadQuickSettings()).planProtocolOn(context);
      case 'useProvider':
        return (await loadQuickSettings()).planProvider(context, edit.provider);
      case 'useRunner':
        return (await loadQuickSettings()).planRunner(context, edit.runnerId);
      case 'trustRoot':
        return (await loadQuickSettings()).planTrustedRoot(context, edit.trustRoot);
      default:
        return (await loadEntries()).planEntryEdit(requireResolution(context), edit, await loadLookUp());
    }
  }

  async #planToolFix(context: EditContext, edit: Extract<Edit, { type: 'toolFix' | 'fix' }>): Promise<Plan> {
    const { planToolFix, fixOfEntry, fixOfProblem } = await loadToolFixes();
    const inspection = await context.tools.inspect(edit.type === 'toolFix' ? edit : undefined);
    const fix = edit.type === 'toolFix' ? fixOfEntry(inspection, edit) : fixOfProblem(inspection, edit.diagnostics);
    return planToolFix(requireResolution(context), inspection, fix);
  }

  async #planOffSwitch(context: EditContext, edit: Extract<Edit, { type: 'auditSwitchOff' }>): Promise<Plan> {
    const [{ planOffSwitch }, audit] = await Promise.all([import('./fixes/plan-off-switch.ts'), context.freshAudit()]);
    return planOffSwitch(requireResolution(context), audit.inspection, audit.offSwitch(edit.fingerprint, edit.tool));
  }

  async #planSelectedFixes(baseline: Baseline, selection: FixSelection): Promise<Plan> {
    const resolution = requireResolution(baseline);
    const { fixableAt, planSelectedFixes } = await loadFixes();
    const missing = selection.only?.find((position) => fixableAt(resolution.diagnostics, position).length === 0);
    if (!missing) return planSelectedFixes(resolution, selection, this.#options.loadLookUp);
    if (basename(missing.file) === TEAM_SETTINGS_NAME)
      return (await loadAccepted()).planRemoveAt(resolution, selection.only ?? []);
    const [{ planToolFix, fixAtPosition }, inspection] = await Promise.all([loadToolFixes(), baseline.tools.inspect()]);
    return planToolFix(resolution, inspection, fixAtPosition(inspection, selection, missing));
  }

  async #present(
    bare: Plan,
    baseline?: Baseline,
    masksSecrets = this.#options.masksEveryDiff,
    hidesNewTexts = false,
  ): Promise<PlanView> {
    const { viewInSlices } = await import('./plan/view.ts');
    const plan = baseline ? await (await import('./preview/preview.ts')).withEffects(bare, baseline) : bare;
    this.#pending.set(plan.id, plan);
    for (const id of [...this.#pending.keys()].slice(0, -MAX_PENDING_PLANS)) this.#pending.delete(id);
    return {
      ...(await viewInSlices(plan, { masksSecrets, hidesNewTexts })),
      needsApproval: missingApprovals(plan, baseline?.approvals),
    };
  }

  async #write(plan: Plan, { create, readApprovals }: ApplyOptions): Promise<string | null> {
    const [{ applyPlan }, journal] = await Promise.all([import('./plan/apply.ts'), this.#journal()]);
    const [missing] = plan.needsApproval.length > 0 ? missingApprovals(plan, await readApprovals?.()) : [];
    if (missing)
      throw new DotdeckError(
        'needs_approval',
        `The ${missing.kind} "${missing.id}" must be approved before it can go into the global layer.`,
      );
    const { guardWrite = (write) => write(), afterWrite } = this.#options;
    const journalId = guardWrite(() => applyPlan(plan, journal, { create }));
    this.#pending.delete(plan.id);
    await afterWrite?.();
    return journalId;
  }

  async #journal(): Promise<Journal> {
    return new (await import('./plan/journal.ts')).Journal(this.#options.home);
  }
}
