// This class reads a file of instructions, or a rule, with all that it imports.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { expandHome } from '../../../fs/paths.ts';
import { relativeName, walk } from '../folders.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';
import type { Context, Scope } from './context.ts';
import { exclusionsOf } from './exclusions.ts';
import { patternsOf } from './front-matter.ts';
import { asInstructions, type Import, isImportable } from './imports.ts';
import { reportImport, reportMissingImport, reportRuleKeys } from './instruction-findings.ts';

export const MAX_IMPORT_DEPTH = 4;

/** A source is a file that Claude Code looks for by itself. What it imports shares its scope and its timing. */
export interface Source {
  path: string;
  kind: 'instructions' | 'rule';
  id: string;
  scope: Scope;
  /** The file serves this folder, at which a rule's patterns start. */
  folder: string;
  /** The folder is below the start folder, so the file waits until one there is read. */
  isBelow: boolean;
  isAgentsFile?: boolean;
}

export interface Taken {
  entry: LoadedEntry;
  source: Source;
  /** The text is unknown for a file that Dotdeck did not open. */
  text?: string;
}

type Name = Pick<LoadedEntry, 'kind' | 'id' | 'path' | 'importedBy'>;

interface Step {
  name: Name;
  source: Source;
  depth: number;
  /** The way to the file has left the start folder. */
  hasLeft: boolean;
  /** These real files have been taken. */
  seen: Set<string>;
}

const isOfProject = ({ scope }: Source) => scope === 'project' || scope === 'local';

export class InstructionReader {
  /** These files were passed over. Each is listed only if no other way brings it in. */
  readonly passedOver = new Map<string, LoadedEntry>();
  readonly #context: Context;
  readonly #exclusionOf: ReturnType<typeof exclusionsOf>;
  readonly #reported = new Set<string>();
  readonly #isApproved: boolean;

  constructor(context: Context) {
    this.#context = context;
    this.#exclusionOf = exclusionsOf(context);
    // Trust in the folder does not give this approval, so `assumeTrusted` does not either.
    this.#isApproved = context.recorded('hasClaudeMdExternalIncludesApproved') === true;
  }

  /** The file would give the model some text. One that Dotdeck may not open is taken to. */
  hasText(file: string): boolean {
    const { files } = this.#context;
    return files.isFile(file) && !this.isExcluded(file) && files.parse(file, asInstructions).value?.text !== '';
  }

  isExcluded(file: string): boolean {
    return this.#exclusionOf(file, 'project') !== undefined;
  }

  /** A project's file may import this one. */
  mayImport(file: string): boolean {
    return this.#isApproved || this.#isWithinStart(file);
  }

  rulesIn(folder: string, common: Pick<Source, 'scope' | 'folder' | 'isBelow'>): Source[] {
    return walk(this.#context.files, folder)
      .filter((file) => file.endsWith('.md'))
      .map((file) => ({ ...common, path: file, kind: 'rule', id: relativeName(file, folder).slice(0, -3) }));
  }

  /** The file comes first, and then what it imports. */
  read(source: Source, seen: Set<string>): Taken[] {
    const { files } = this.#context;
    const { kind, id, path: file } = source;
    if (!files.isFile(file)) return [];
    const name = { kind, id, path: file };
    const realPath = files.realPath(file);
    if (kind === 'rule' && !isImportable(realPath)) {
      const reason = `This link leads to a ${path.extname(realPath)} file, which Claude Code does not read as a rule.`;
      this.#context.list.find({ code: 'ignored_file', message: reason, path: file });
      return this.passOver(name, { state: 'ignored', reason });
    }
    const hasLeft = kind === 'rule' && realPath !== file && !this.#isWithinStart(file);
    return this.#take({ name, source, depth: 0, hasLeft, seen });
  }

  passOver(name: Name, verdict: Verdict): [] {
    if (!this.passedOver.has(name.path)) this.passedOver.set(name.path, { ...name, ...verdict });
    return [];
  }

  #isWithinStart(file: string): boolean {
    return isInside(this.#context.files.realPath(file), this.#context.start.cwd);
  }

  #take(step: Step): Taken[] {
    const { name, source, seen } = step;
    const { files } = this.#context;
    const realPath = files.realPath(name.path);
    if (seen.has(realPath)) return [];
    const hasLeft = step.hasLeft && isOfProject(source);
    const barred =
      this.#exclusionOf(name.path, source.scope, name.kind === 'rule') ?? (hasLeft && this.#outsideVerdict(step));
    if (barred)
      return this.passOver(name, {
        ...barred,
        ...(files.leadsOutside(name.path, name.importedBy) && { isUnopened: true }),
      });

    seen.add(realPath);
    const { value, failure } = files.parse(name.path, asInstructions, name.importedBy);
    if (value?.text === '')
      return this.passOver(name, {
        state: 'ignored',
        reason: 'This file has no text, so Claude Code sends nothing of it.',
      });
    // Even a file that a rule imports goes by its own patterns, and not by the rule's.
    const globs = source.kind === 'rule' ? patternsOf(value?.keys.paths) : undefined;
    const entry: LoadedEntry = {
      ...name,
      ...this.#verdict(step, globs),
      ...(globs && { globs, globsFrom: source.folder }),
    };
    if (failure) {
      const why = failure.code === 'outside' ? '' : 'Dotdeck cannot tell what it holds. ';
      return [{ source, entry: { ...entry, reason: `${entry.reason} ${why}${failure.message}`, isUnopened: true } }];
    }

    const isFirst = !this.#reported.has(realPath);
    this.#reported.add(realPath);
    if (isFirst && name.kind === 'rule') reportRuleKeys(this.#context, name.path, value);
    const imported = value.imports.flatMap((each) => this.#follow(step, each, isFirst));
    if (globs && hasLeft) return [...this.passOver(name, this.#neverOnDemand(step)), ...imported];
    return [{ entry, source, text: value.text }, ...imported];
  }

  #follow(from: Step, written: Import, mayReport: boolean): Taken[] {
    const context = this.#context;
    const { files, start } = context;
    const importedBy = from.name.path;
    const file = path.resolve(path.dirname(files.realPath(importedBy)), expandHome(written.name, start.home));
    if (!files.isFile(file)) {
      if (mayReport) reportMissingImport(context, importedBy, written, file);
      return [];
    }
    const name: Name = { kind: 'instructions', id: context.shown(file), path: file, importedBy };
    if (from.seen.has(files.realPath(file))) return [];
    const why = !isImportable(file)
      ? `it does not take ${path.extname(file)} files for text`
      : from.depth === MAX_IMPORT_DEPTH && `it follows imports only ${MAX_IMPORT_DEPTH} deep`;
    if (why) {
      if (mayReport && !written.isIncidental) reportImport(context, importedBy, written, why);
      const reason = `${context.shown(importedBy)} imports this file, but Claude Code leaves it out: ${why}.`;
      return this.passOver(name, { state: 'ignored', reason });
    }
    const taken = this.#take({
      ...from,
      name,
      depth: from.depth + 1,
      hasLeft: from.hasLeft || !this.#isWithinStart(file),
    });
    // An import of the user's own file is meant to wait for a yes, and one of the repository's is not.
    const isHeldBack = taken.length === 0 && this.passedOver.get(file)?.state === 'untrusted';
    if (mayReport && isHeldBack && isInside(files.realPath(file), start.gitRoot ?? start.cwd)) {
      const why = `it starts in ${context.shown(start.cwd)}, and takes no file from outside that folder until you approve external imports`;
      reportImport(context, importedBy, written, why);
    }
    return taken;
  }

  #wayOut({ name }: Step): string {
    const from = name.importedBy
      ? `${this.#context.shown(name.importedBy)} imports this file from`
      : 'This rule is linked from';
    return `${from} outside the folder in which Claude Code starts`;
  }

  #neverOnDemand(step: Step): Verdict {
    return { state: 'ignored', reason: `${this.#wayOut(step)}, and it loads no such file on demand.` };
  }

  #outsideVerdict(step: Step): Verdict | undefined {
    if (step.source.isBelow && !step.source.isAgentsFile) return this.#neverOnDemand(step);
    if (this.#isApproved) return undefined;
    const reason = `${this.#wayOut(step)}. It is left out until you approve external imports, which trusting the folder does not do.`;
    return { state: 'untrusted', reason };
  }

  #verdict({ name, source }: Step, globs: string[] | undefined): Verdict {
    const shown = (file: string) => this.#context.shown(file);
    const origin = name.importedBy ? `${shown(name.importedBy)} imports this file. ` : '';
    if (globs)
      return {
        state: 'on-demand',
        reason: `${origin}Claude Code adds it once it reads a file that matches its paths.`,
      };
    if (source.isBelow)
      return {
        state: 'on-demand',
        reason: `${origin}Claude Code adds it once it reads a file in ${shown(source.folder)}.`,
      };
    if (origin) return { state: 'loaded', reason: `${origin}Claude Code sends it at the start.` };
    if (!isOfProject(source)) return { state: 'loaded', reason: 'Claude Code sends it at the start, in every folder.' };
    const why = source.kind === 'rule' ? ', since no paths narrow it' : '';
    return { state: 'loaded', reason: `Claude Code sends it at the start${why}.` };
  }
}
