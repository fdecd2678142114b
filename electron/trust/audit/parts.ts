// An accepted item is stored as its parts, so that a later version can be shown as a diff.
import type { AuditItem } from '../../../shared/audit.ts';
import { revealInvisible } from '../../../shared/invisible.ts';
import { diffTexts, shortenUnchanged } from '../../formats/diff.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import type { Language } from './commands/programs.ts';
import type { Item } from './items.ts';
import type { CoveredScript } from './scripts/covered-scripts.ts';
import { SecretMask } from './secret-mask.ts';

/** A part's texts are masked. Its digest is of what was written, so that a change under a mask still shows. */
export interface Part {
  /** The label is a script's name. The item's own part has none. */
  label?: string;
  digest: string;
  /** A script that has no text to show has a note. */
  text?: string;
  note?: string;
  /** The item's own part has all its settings here, since its text leaves out such keys as a time limit. */
  settings?: string;
}

export type Mask = (text: string, language?: Language) => string;

/** The result masks a text of this item, and spells out what cannot be seen in it. */
export function maskFor(
  { first, scripts }: Pick<Item, 'first' | 'scripts'>,
  redact: (text: string) => string,
  otherSecrets: readonly string[] = [],
): Mask {
  const secrets = new SecretMask(first, scripts, otherSecrets);
  return (text, language) => revealInvisible(redact(secrets.text(text, language)));
}

export function shownScript({ text, code }: CoveredScript, mask: Mask): string | undefined {
  return text === undefined ? undefined : mask(toPlainText(text), code?.language);
}

/** A script that is among the `accepted` parts is taken from there, since a long one is slow to mask. */
export function partsOf({ first, scripts }: Item, mask: Mask, accepted: readonly Part[] = []): Part[] {
  const known = new Map(accepted.map((part) => [part.label, part]));
  const settings = mask(JSON.stringify(first.definition ?? null, null, 2));
  return [
    { digest: fingerprintOf([first.definition]), text: mask(first.text), settings },
    ...scripts.map((script) => {
      const label = mask(script.name);
      const earlier = known.get(label);
      if (earlier?.digest === script.hash) return earlier;
      return { label, digest: script.hash, text: shownScript(script, mask), note: mask(script.note) };
    }),
  ];
}

const asLines = (text = '') => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
const diff = (before?: string, after?: string) => diffTexts(asLines(before), asLines(after)).map(shortenUnchanged);

function changeOf(before: Part | undefined, after: Part | undefined): Omit<AuditItem['changes'][number], 'label'> {
  if ([before, after].some((part) => part && part.text === undefined))
    return {
      hunks: diff(before?.note, after?.note),
      note: 'Its text is not shown, so only its description is compared.',
    };
  const [hunks] = [diff(before?.text, after?.text), diff(before?.settings, after?.settings)].filter(
    (each) => each.length > 0,
  );
  if (!after) return { hunks: hunks ?? [], note: 'It is gone, or the item no longer names it.' };
  if (!before) return { hunks: hunks ?? [], note: 'It is new, or the item did not name it.' };
  return hunks ? { hunks } : { hunks: [], note: 'Only a masked value or the line endings changed.' };
}

/** `own` is the label of the item's own part. */
export function compareParts(accepted: readonly Part[], current: readonly Part[], own: string): AuditItem['changes'] {
  const byLabel = (parts: readonly Part[]) => new Map(parts.map((part) => [part.label, part]));
  const [was, is] = [byLabel(accepted), byLabel(current)];
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((label) => {
    const [before, after] = [was.get(label), is.get(label)];
    return before?.digest === after?.digest ? [] : { label: label ?? own, ...changeOf(before, after) };
  });
}
