import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { ReadError } from '../../base/diagnostics.ts';
import { toPlainText, withLineEndingsOf } from '../../formats/line-endings.ts';
import { isInsideAny } from '../../fs/confinement.ts';
import { readText } from '../../fs/read.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { asInFiles } from '../../protocol/machine-switches.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { changedMeanwhile } from '../plan/file-state.ts';
import type { Plan } from '../plan/plan.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import { agentsFolderOf, scopeOf } from '../plan/scope.ts';
import { type LookUp, SecretReferences, variablesInUse } from '../secret-references.ts';

/** An editor joins a plan builder to the resolution whose entries and problems the plan is about. */
export class EntryEditor {
  readonly resolution: Resolution;
  readonly builder: PlanBuilder;
  readonly secrets: SecretReferences;
  readonly lookUp: LookUp;
  /** An edit that removes an entry also removes those of these links, in other tools' folders, that lead to it. */
  toolLinks: readonly string[] = [];
  readonly #resolvedTexts = new Map<string, string>();

  /** `more` lists further real paths that the plan may touch. */
  constructor(resolution: Resolution, lookUp?: LookUp, more: readonly string[] = []) {
    const { config, scan, entries } = resolution;
    const named = [...config.lead.skillPaths, ...config.files].flatMap((each) => scan.disk.realPath(each) ?? []);
    this.resolution = resolution;
    this.lookUp = lookUp ?? (() => undefined);
    this.builder = new PlanBuilder(scopeOf(resolution, ['global', 'workspace'], [...named, ...more]));
    this.secrets = new SecretReferences(variablesInUse(entries), lookUp);
  }

  /** The finished plan lists the variables that its references need. */
  toPlan(title: string, options?: Parameters<PlanBuilder['toPlan']>[1]): Plan {
    for (const name of this.secrets.variables) this.builder.variables.add(name);
    this.builder.nameSecrets(this.secrets.variablesByValue);
    return this.builder.toPlan(title, options);
  }

  entries(keys: readonly string[]): ResolvedEntry[] {
    const wanted = new Set(keys);
    const found = this.resolution.entries.filter(({ key }) => wanted.has(key));
    if (found.length < wanted.size) throw new DotdeckError('stale', 'That entry is no longer there.');
    return found.map(asInFiles);
  }

  /** The result is a file's plain text as it was resolved, which is what lines and columns refer to. */
  resolvedText(file: string): string {
    const { config, scan } = this.resolution;
    let text = this.#resolvedTexts.get(file);
    if (text !== undefined) return text;
    const loaded = scan.disk.files.get(file);
    if (!loaded && !config.files.includes(file))
      throw new DotdeckError('not_opened', `${file} cannot be read, so it is left as it is. See Problems.`);
    if (loaded && this.builder.realPath(file) !== loaded.realPath) throw changedMeanwhile(file);
    text = toPlainText(this.builder.readText(file) ?? '');
    if (loaded && readText(loaded.realPath).revision !== loaded.revision) throw changedMeanwhile(file);
    this.#resolvedTexts.set(file, text);
    return text;
  }

  /**
   * `edit` works on plain text, and the file keeps its byte order mark and line endings. A missing file counts as
   * empty.
   */
  change(file: string, edit: (text: string) => string): void {
    const saved = this.builder.readText(file) ?? '';
    try {
      this.builder.writeText(file, withLineEndingsOf(saved, edit(toPlainText(saved))));
    } catch (error) {
      if (!(error instanceof ReadError || error instanceof DotdeckError)) throw error;
      const line = error instanceof ReadError ? `Line ${error.at.line}: ` : '';
      throw new DotdeckError(error.code, `${file} is left as it is. ${line}${error.message}`);
    }
  }

  /**
   * The path lies in a layer's `.agents` folder, in the letter case that is there. It must lead where resolution would
   * read.
   */
  pathIn(layer: WritableLayer, ...names: string[]): string {
    const { builder, resolution } = this;
    const root = agentsFolderOf(resolution, layer);
    const allowed = [root, ...resolution.config.protocol.trustedRoots].map(PlanBuilder.targetOf);
    return names.reduce((folder, name) => {
      const spelling = builder.list(folder).find((each) => each.toLowerCase() === name.toLowerCase());
      const file = path.join(folder, spelling ?? name);
      if (isInsideAny(builder.realPath(file), allowed)) return file;
      throw new DotdeckError('path_escape', `${file} leads out of ${root}, so it is not written.`);
    }, root);
  }
}
