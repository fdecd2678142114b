import { RULE_TRIGGERS, type RuleTrigger } from '../../../shared/vocabulary.ts';
import { quote } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { faultOfGlob, GLOB_KEYS, matchesEveryFile, quoteGlobs, splitGlobs } from '../../formats/globs.ts';
import { fold } from '../../formats/names.ts';
import { suggestKey } from '../../formats/typos.ts';
import { markdownTree } from '../discovery/markdown-tree.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

const MAX_GLOB_WARNINGS = 10;

/** A rule that serves several tools has a key for each, and applies to the files of all. */
function readGlobs(fields: Fields): string[] {
  const lists = fields.all(...GLOB_KEYS).map((field) => {
    const items = [field.value].flat().filter((item) => item !== null);
    if (items.some((item) => typeof item !== 'string'))
      fields.reject(field, 'a list of globs, or comma-separated globs');
    const globs = items.flatMap((item) => (typeof item === 'string' ? splitGlobs(item) : []));
    for (const glob of globs.filter(faultOfGlob).slice(0, MAX_GLOB_WARNINGS))
      fields.report.add('warning', 'invalid_value', `The glob ${quote(glob)} ${faultOfGlob(glob)}.`, field);
    return { field, globs: new Set(globs) };
  });
  const all = new Set(lists.flatMap(({ globs }) => [...globs]));
  const partial = lists.find(({ globs }) => globs.size > 0 && globs.size < all.size);
  if (partial) {
    const keys = lists.map(({ field }) => quote(field.key)).join(' and ');
    const message = `${keys} name different files. Dotdeck applies the rule to all of them, and another tool reads one key alone. Make them equal.`;
    fields.report.add('warning', 'conflicting_fields', message, partial.field);
  }
  return [...all];
}

function readWrittenTrigger(fields: Fields): RuleTrigger | undefined {
  const written = fields.text('trigger');
  if (written === undefined) return undefined;
  const trigger = RULE_TRIGGERS.find((each) => fold(each) === fold(written));
  if (trigger) return trigger;
  const meant =
    RULE_TRIGGERS.find((each) => each.startsWith(`${fold(written)}_`)) ?? suggestKey(written, RULE_TRIGGERS);
  const message = `"trigger" must be always_on, glob, model_decision or manual, so this rule is not used.${meant ? ` Did you mean "${meant}"?` : ''}`;
  const fix = meant ? { fix: `Write ${meant}`, replace: { from: written, to: meant } } : undefined;
  fields.fail('invalid_value', message, fields.find('trigger'), fix);
  return undefined;
}

/** Without a trigger, a rule is read as its own tool would: a `.mdc` file as by Cursor, and any other as by Claude Code. */
function readTrigger(fields: Fields, globs: readonly string[], description: string): RuleTrigger {
  const always = fields.flag('alwaysApply');
  const written = readWrittenTrigger(fields);
  if (written && always !== undefined && always !== (written === 'always_on')) {
    const message = `"trigger" and "alwaysApply" contradict each other. Dotdeck follows the trigger, ${written}. Keep one of them.`;
    fields.report.add('warning', 'conflicting_fields', message, fields.find('alwaysApply'));
  }
  if (written) return written;
  if (always) return 'always_on';
  if (globs.length > 0) return 'glob';
  const isCursors = /\.mdc$/i.test(fields.report.path) && fields.keys.some((key) => key !== 'enabled');
  if (always === undefined && !isCursors) return 'always_on';
  return description ? 'model_decision' : 'manual';
}

function checkTrigger(fields: Fields, trigger: RuleTrigger, globs: readonly string[], description: string): void {
  const at = fields.all('trigger')[0];
  if (trigger === 'glob' && globs.length === 0)
    fields.fail('missing_field', 'This rule has the trigger glob and no "globs", so it is not used. Add some.', at);
  if (trigger === 'model_decision' && !description) {
    const message = 'The model chooses this rule by its "description", and it has none. Add one.';
    fields.report.add('warning', 'missing_field', message, at);
  }
  if (trigger !== 'glob' && globs.length > 0 && !globs.some(matchesEveryFile)) {
    const when = trigger === 'always_on' ? 'is always on' : `has the trigger ${trigger}`;
    const message = `This rule ${when}, so its globs have no effect. Remove them, or set "trigger: glob".`;
    fields.report.add('warning', 'conflicting_fields', message, fields.all(...GLOB_KEYS)[0], { isMinor: true });
  }
}

export const ruleReader: MarkdownReader<'rule'> = {
  kind: 'rule',
  keys: ['enabled', 'name', 'trigger', 'description', ...GLOB_KEYS, 'alwaysApply'],
  // A rule with `glob:` for `globs:` would be always on without a word.
  minTypoLength: 5,
  repair: quoteGlobs,
  read({ fields, body, enabled }) {
    const globs = readGlobs(fields);
    const description = fields.text('description') ?? '';
    const asked = readTrigger(fields, globs, description);
    if (enabled && !fields.failed) checkTrigger(fields, asked, globs, description);
    const isEverywhere = globs.some(matchesEveryFile) && !globs.some((glob) => glob.startsWith('!'));
    const trigger = asked === 'glob' && isEverywhere ? 'always_on' : asked;
    return { fields: { trigger, description, globs: trigger === 'glob' ? globs : [], body } };
  },
};

/** Cursor reads no `.md` file as a rule, so people keep a `.mdc` rule's references in a folder beside it. */
export const RULE_FILES = { extension: /\.mdc?$/i, separator: '-', ownerExtension: '.mdc' };

export const rule: KindModule<'rule'> = {
  readFolder: markdownTree(ruleReader, RULE_FILES),
  fromForm: ({ globs, description }) => ({
    trigger: globs ? 'glob' : 'always_on',
    description,
    globs: globs && splitGlobs(globs).join(','),
  }),
};
