// A rule is written into `.agents` here, whether it comes from a file of its own, from an index or from a list.
import path from 'node:path';
import { editFrontMatter, type FrontMatterChanges } from '../../../formats/front-matter-edit.ts';
import { GLOB_KEYS } from '../../../formats/globs.ts';
import { hasParagraphs } from '../../../formats/paragraphs.ts';
import { relativeReferencesIn, withDepth } from '../../../formats/references.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { hasSameScope, meaningOf, type Rule } from '../../../tools/formats/rules.ts';
import { ifReadable, inFile } from '../../../tools/read/files.ts';
import type { SyncContext } from '../../context.ts';
import { assertFileName, editText, inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import { hasExportMarkers } from '../common.ts';
import type { Importable } from '../kind-syncer.ts';
import { instructionsOf } from './placement.ts';

type Entry = SyncedEntry<'rule'>;

/** `.agents/rules` and each tool's folder lie this far below the top. Texts are compared as if they stood there. */
export const RULE_DEPTH = 2;

export function depthOf({ base }: SyncContext, file: string): number {
  const names = path.relative(base, file).split(path.sep);
  // Where a variable has moved a folder is one machine's business.
  const top = names.findIndex((name) => name === 'rules' || name === 'instructions');
  return top === -1 ? RULE_DEPTH : RULE_DEPTH + names.length - top - 2;
}

export const ruleOf = (context: SyncContext, { fields, source }: Entry): Rule => ({
  ...fields,
  body: withDepth(fields.body, depthOf(context, source.path), RULE_DEPTH),
});

/** A model can follow a path from the top folder too, and a link between rules that both keep their names. */
export function lostLinks(context: SyncContext, text: string, from: string, to: string): string[] {
  const { builder, base } = context;
  const leadsOn = (folder: string, target: string) => ifReadable(() => builder.exists(path.resolve(folder, target)));
  const keepNames = [from, to].every((file) => /[/\\]rules[/\\][^/\\]+\.md$/.test(file));
  return relativeReferencesIn(text)
    .filter((target) => !(keepNames && /^(?:\.\/)?[^/]+\.md$/.test(target)))
    .filter((target) => {
      const moved = withDepth(`@${target}`, depthOf(context, from), depthOf(context, to)).slice(1);
      return leadsOn(path.dirname(from), target) && !leadsOn(path.dirname(to), moved) && !leadsOn(base, moved);
    })
    .map((target) => `the link to ${target}`);
}

function summaryOf({ trigger, globs, description }: Rule): string {
  if (trigger === 'glob') return `It applies to ${globs.join(', ')}.`;
  if (trigger === 'model_decision') return `The model chooses it by its description: ${description}`;
  return trigger === 'manual' ? 'It applies on request.' : 'It is always on.';
}

export interface FoundRule extends Pick<Importable<Entry>, 'dropped' | 'isSameAs' | 'whyNotAdopted'> {
  file: string;
  name: string;
  rule: Rule;
  /** The result is what the copy would say if it agreed with the entry. Only what differs from that is taken back. */
  expected(entry: Entry): Rule;
  /** The entry that has the copy's ID, if there is one. */
  existing: Entry | undefined;
}

export function importableOf(context: SyncContext, found: FoundRule): Importable<Entry> {
  const { file, rule, existing, expected } = found;
  if (hasExportMarkers(rule.body)) throw new UntranslatableError('It holds the comments that mark an export.');
  assertFileName(found.name);
  const meaning = meaningOf(rule);

  function apply(text: string, replaced: Entry | undefined): string {
    const before = replaced && meaningOf(expected(replaced));
    const isRescoped = !before || !hasSameScope(before, meaning);
    const keys: FrontMatterChanges = {
      ...(isRescoped && { trigger: rule.trigger }),
      ...(before?.description !== meaning.description && { description: rule.description || null }),
      ...(isRescoped && Object.fromEntries([...GLOB_KEYS, 'alwaysApply'].map((key) => [key, null]))),
      ...(isRescoped && { globs: rule.globs.join(',') || null }),
    };
    const depth = replaced ? depthOf(context, replaced.source.path) : RULE_DEPTH;
    const body = before?.body === meaning.body ? undefined : withDepth(rule.body, RULE_DEPTH, depth);
    return editFrontMatter(text, keys, body);
  }

  const isRepeated =
    !existing && rule.trigger === 'always_on' && hasParagraphs(instructionsOf(context) ?? '', rule.body);
  return {
    summary: summaryOf(rule),
    dropped: found.dropped,
    whyNotAdopted: isRepeated ? 'agents.md has its text already.' : found.whyNotAdopted,
    isSameAs: found.isSameAs,
    applyTo: (text) => apply(text, existing),
    write(name, replaced) {
      const target = replaced?.source.path ?? path.join(inAgentsFolder(context, 'rules'), `${name}.md`);
      editText(context, target, (text) => inFile(target, () => apply(text, replaced)));
      context.builder.keepAsPrivateAs(target, file);
    },
  };
}
