// An audit lists what a folder can make the user's other tools run. It runs none of it, and writes nothing there.
import type { AuditExamined, AuditItem, AuditReport, AuditScript, GateView } from '../../../shared/audit.ts';
import {
  AUDITED_TOOL_IDS,
  type AuditedToolId,
  type AuditKind,
  SHORT_FINGERPRINT,
} from '../../../shared/audit-words.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { flatMapInSlices } from '../../base/slices.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import type { InspectOptions } from '../../inspection/options.ts';
import type { Store } from '../../store/store.ts';
import type { FoundItem } from '../../tools/audit/item.ts';
import { relativeName } from '../../tools/load/folders.ts';
import type { ToolFix } from '../../tools/load/loader.ts';
import type { Decisions } from '../decisions.ts';
import { LookUps } from '../file-hashes.ts';
import { type Acceptance, Acceptances, pairWithAccepted } from './acceptances.ts';
import { type Findings, findItems } from './find-items.ts';
import { conditionsOf, type Item, joinItems, stageOf } from './items.ts';
import { News } from './news.ts';
import { compareParts, type Mask, maskFor, partsOf, shownScript } from './parts.ts';

export interface AuditServices {
  store: Store;
  decisions: Decisions;
  /** The redactor knows the user's saved and expanded secrets. */
  environment: { redactor: { text: Mask } };
}

function toGate(found: FoundItem, mask: Mask): GateView {
  const { source, gate, isOff, offSwitch } = found;
  const own = isOff ? { isOff } : offSwitch && { offSwitch: mask(offSwitch.title) };
  return { tool: source.tool, stage: stageOf(found), asks: gate.asks, reason: mask(gate.reason), ...own };
}

/** The view is that of an item which nobody has accepted, and so needs no database. */
export function viewOf(item: Item, mask: Mask): AuditItem {
  const { first, byTool, path, scripts, fingerprint } = item;
  const inOrder = AUDITED_TOOL_IDS.flatMap((tool) => byTool.filter(({ source }) => source.tool === tool));
  return {
    kind: first.kind,
    tools: inOrder.map(({ source }) => source.tool),
    path,
    line: first.line,
    text: mask(first.text),
    when: mask([first.timing, ...conditionsOf(first)].map(({ when }) => when).join(', ')),
    fingerprint,
    state: 'new',
    name: mask(first.name),
    what: first.what,
    stage: stageOf(first),
    asks: first.gate.asks,
    isNested: conditionsOf(first).some(({ isNested }) => isNested),
    gates: inOrder.map((found) => toGate(found, mask)),
    cautions: item.cautions.map((caution) => ({
      ...caution,
      message: mask(caution.message),
      ...(caution.script && { script: mask(caution.script) }),
    })),
    scripts: scripts.map(({ name }) => mask(name)),
    changes: [],
  };
}

/** An audit is of the files as they were at one moment. The acceptances are read anew for each answer. */
export class Audit {
  readonly inspection: Inspection;
  readonly examined: AuditExamined;
  /** The search for the items' scripts looked at these paths, of which the inspection knows nothing. */
  readonly lookUps: LookUps;
  readonly news: News;
  readonly #items: readonly Item[];
  readonly #acceptances: Acceptances;
  readonly #redact: Mask;

  private constructor({ inspection, examined }: Findings, items: Item[], lookUps: LookUps, services: AuditServices) {
    this.inspection = inspection;
    this.examined = examined;
    this.lookUps = lookUps;
    this.#items = items;
    this.#acceptances = new Acceptances(services);
    this.news = new News(services.store, this.#acceptances, examined.folder, items);
    this.#redact = (text) => services.environment.redactor.text(text);
  }

  /** With the home as `cwd`, the user's own set-up is audited. */
  static async of(options: InspectOptions, services: AuditServices): Promise<Audit> {
    const findings = await findItems(options);
    const lookUps = new LookUps();
    return new Audit(findings, await joinItems(findings, lookUps, options.overlay), lookUps, services);
  }

  get fingerprints(): string[] {
    return this.#items.map(({ fingerprint }) => fingerprint);
  }

  /** The items stand in these files, which come in the order of the report. */
  get itemFiles(): string[] {
    return [...new Set(this.#items.map(({ path }) => path))];
  }

  /** These are the real paths of the scripts that the fingerprints cover. */
  get scriptFiles(): string[] {
    return [...new Set(this.#items.flatMap(({ scripts }) => scripts.flatMap(({ realPath }) => realPath ?? [])))];
  }

  /** A database that cannot be read hides no item. Nothing then counts as accepted, and a gap says so. */
  async report(): Promise<AuditReport> {
    let [pairs, { gaps }] = [new Map<Item, Acceptance>(), this.examined];
    try {
      pairs = this.#pairs();
    } catch (error) {
      if (!(error instanceof DotdeckError)) throw error;
      gaps = [...gaps, `What you accepted cannot be read, so every item counts as new. ${error.message}`];
    }
    const items = await flatMapInSlices(this.#items, (item) => [this.#toView(item, pairs.get(item))]);
    return { examined: { ...this.examined, gaps }, items };
  }

  item(fingerprint: string): AuditItem {
    const item = this.#find(fingerprint);
    return this.#toView(item, this.#pairs().get(item));
  }

  scripts(fingerprint: string): AuditScript[] {
    const item = this.#find(fingerprint);
    const mask = maskFor(item, this.#redact);
    return item.scripts.map((each) => ({
      name: mask(each.name),
      text: shownScript(each, mask) ?? null,
      note: mask(each.note),
    }));
  }

  /** The tool finds these items in the file. Their definitions are as written, so they are compared and never shown. */
  itemsIn(file: string, tool: AuditedToolId, kind: AuditKind) {
    const { files } = this.inspection;
    const pairs = this.#pairs();
    return this.#items.flatMap((item) => {
      const { fingerprint, scripts, byTool } = item;
      const found = byTool.find((each) => each.source.tool === tool && each.kind === kind);
      if (!found || files.realPath(found.source.path) !== files.realPath(file)) return [];
      const isAccepted = pairs.get(item)?.fingerprint === fingerprint;
      return {
        name: found.name,
        definition: found.definition,
        fingerprint,
        scripts: scripts.map(({ name }) => name),
        isAccepted,
      };
    });
  }

  offSwitch(fingerprint: string, tool: AuditedToolId): ToolFix {
    const found = this.#find(fingerprint).byTool.find(({ source, isOff }) => source.tool === tool && !isOff);
    if (!found?.offSwitch) throw new DotdeckError('stale', 'That item has no off switch, or is already switched off.');
    return found.offSwitch;
  }

  /** Nothing is accepted if one of the fingerprints is no longer an item's. The result counts the newly accepted. */
  accept(fingerprints: readonly string[]): number {
    const pairs = this.#pairs();
    const items = new Set(fingerprints.map((fingerprint) => this.#find(fingerprint)));
    const accepted = [...items].flatMap((item) => {
      const replaces = pairs.get(item);
      if (replaces?.fingerprint === item.fingerprint) return [];
      return { item, parts: partsOf(item, maskFor(item, this.#redact)), replaces };
    });
    const { folder, scope } = this.examined;
    if (accepted.length > 0) this.news.around(() => this.#acceptances.accept(folder, scope, accepted));
    return accepted.length;
  }

  /** With no fingerprints every acceptance goes, also one whose item is gone. The result says how many went. */
  revoke(fingerprints?: readonly string[]): number {
    const { folder } = this.examined;
    const pairs = this.#pairs();
    const named = fingerprints?.flatMap((fingerprint) => pairs.get(this.#find(fingerprint)) ?? []);
    const revoked = named ? [...new Set(named)] : this.#acceptances.in(folder);
    if (revoked.length > 0) this.news.around(() => this.#acceptances.revoke(folder, revoked));
    return revoked.length;
  }

  #pairs(): Map<Item, Acceptance> {
    return pairWithAccepted(this.#items, this.#acceptances.in(this.examined.folder));
  }

  #find(fingerprint: string): Item {
    const start = fingerprint.trim().toLowerCase();
    if (start.length < SHORT_FINGERPRINT || !/^[\da-f]+$/.test(start))
      throw new DotdeckError(
        'config',
        `"${fingerprint}" is no fingerprint. Give at least its first ${SHORT_FINGERPRINT} characters.`,
      );
    const [item, other] = this.#items.filter((each) => each.fingerprint.startsWith(start));
    if (other) throw new DotdeckError('config', `Several fingerprints start with ${start}. Give the whole of one.`);
    if (item) return item;
    const message = `No item has the fingerprint ${start.slice(0, SHORT_FINGERPRINT)}. It may have changed since it was shown, so read it again.`;
    throw new DotdeckError('stale', message);
  }

  #toView(item: Item, acceptance: Acceptance | undefined): AuditItem {
    const { folder, root } = this.examined;
    const mask = maskFor(item, this.#redact);
    const isChanged = acceptance !== undefined && acceptance.fingerprint !== item.fingerprint;
    const accepted = isChanged && this.#acceptances.partsOf(folder, acceptance);
    const own = mask(relativeName(item.path, root));
    return {
      ...viewOf(item, mask),
      state: isChanged ? 'changed' : acceptance ? 'accepted' : 'new',
      changes: accepted ? compareParts(accepted, partsOf(item, mask, accepted), own) : [],
    };
  }
}
