// A file does not show whether a key or an empty table was there before a switch was set. The journal does, so that
// switching on again gives back the very bytes. Without its record the result differs in form alone.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Report } from '../../base/diagnostics.ts';
import { readDocument } from '../../formats/front-matter-edit.ts';
import { fold } from '../../formats/names.ts';
import { isMap } from '../../formats/values.ts';
import { ifReadable } from '../../tools/read/files.ts';
import { readSwitchFile } from '../../tools/switches/switch.ts';
import { bytesOf, type FileState, isSameState } from '../plan/file-state.ts';
import type { Journal } from '../plan/journal.ts';
import type { Step } from '../plan/plan.ts';
import type { PlanBuilder } from '../plan/plan-builder.ts';

const SWITCHING_TITLE = /^(?:Disable|Enable) /;

const saysOn = (key: string, value: unknown) =>
  fold(key) === 'enabled' ? String(value) === 'true' : /^disabled?$/.test(fold(key)) && String(value) === 'false';

/** What a switch may leave behind is taken out: a flag that says "on", an empty container, and `{"*": word}` for a word. */
function withoutLeftovers(value: unknown): unknown {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map(withoutLeftovers);
  if (!isMap(value)) return value ?? undefined;
  const kept = Object.entries(value)
    .map(([key, member]) => [key, saysOn(key, member) ? undefined : withoutLeftovers(member)] as const)
    .filter(([, member]) => member !== undefined);
  if (kept.length === 1 && kept[0]?.[0] === '*') return kept[0][1];
  return kept.length === 0 ? undefined : Object.fromEntries(kept);
}

function dataOf(file: string, text: string): unknown {
  if (!/\.mdc?$/i.test(file)) return readSwitchFile(file, text);
  const document = new Report({ layer: 'global', path: file }).attempt(() => readDocument(text));
  const fields = document?.fields.map(({ key, value }) => [key, value]) ?? [];
  return { fields: Object.fromEntries(fields), body: document ? document.body || undefined : text };
}

const textIn = (state: FileState) => (state.type === 'file' ? bytesOf(state).toString() : '');

/** The result is undefined for a content that cannot be read. */
const meaningOf = (file: string, state: FileState) => ifReadable(() => [withoutLeftovers(dataOf(file, textIn(state)))]);

export class EarlierTexts {
  /** The steps of earlier switchings are listed by path, the latest first. */
  readonly #steps: Map<string, Step[]>;

  constructor(journal: Journal, workspace: string | null, globalRoot: string) {
    const records = journal
      .list(workspace, globalRoot)
      .filter(({ title, state }) => state === 'applied' && SWITCHING_TITLE.test(title));
    const steps = records.flatMap(({ id }) => ifReadable(() => journal.read(id).steps) ?? []);
    this.#steps = Map.groupBy(steps, (step) => step.path);
  }

  /** The result is what the file at this real path held before each switching, the latest first. */
  dataOf(file: string): unknown[] {
    const steps = this.#steps.get(file) ?? [];
    return steps.flatMap(({ before }) => ifReadable(() => [dataOf(file, textIn(before))]) ?? []);
  }

  /** Each file that the plan changes gets its earliest text of the same meaning, if only switchings have changed it since. */
  restoreIn(builder: PlanBuilder): void {
    for (const { path: file, before, after } of builder.steps()) {
      if (before.type !== 'file') continue;
      const wanted = meaningOf(file, after);
      const earlier = this.#statesBehind(file, before).findLast((state) =>
        isDeepStrictEqual(meaningOf(file, state), wanted),
      );
      if (wanted && earlier?.type === 'file') builder.writeText(file, textIn(earlier));
      else if (wanted && earlier?.type === 'absent') builder.remove(file);
    }
    for (const { path: file, after } of builder.steps()) if (after.type === 'absent') this.#tidyAbove(file, builder);
  }

  #statesBehind(file: string, now: FileState): FileState[] {
    const states: FileState[] = [];
    for (const { before, after } of this.#steps.get(file) ?? []) {
      if (!isSameState(after, states.at(-1) ?? now)) break;
      states.push(before);
    }
    return states;
  }

  /** A folder that a switching made goes once it is empty. */
  #tidyAbove(file: string, builder: PlanBuilder): void {
    const folder = path.dirname(file);
    const wasMade = this.#steps.get(folder)?.some(({ before }) => before.type === 'absent');
    if (!wasMade || ifReadable(() => builder.list(folder))?.length !== 0) return;
    builder.remove(folder);
    this.#tidyAbove(folder, builder);
  }
}
