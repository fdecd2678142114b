import { RULE_TRIGGERS } from '../../../shared/vocabulary.ts';
import { splitGlobs } from '../../formats/globs.ts';
import { collection, isEntryFileName, readMarkdownFile, stemOf } from '../discovery/reader-helpers.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

export const ruleReader: MarkdownReader<'rule'> = {
  kind: 'rule',
  keys: ['enabled', 'name', 'trigger', 'description', 'globs', 'paths', 'applyTo', 'alwaysApply'],
  read({ fields, body }) {
    const written = fields.all('globs', 'paths', 'applyTo').flatMap(({ value }) => [value].flat());
    const globs = written.flatMap((text) => (typeof text === 'string' ? splitGlobs(text) : []));
    const description = fields.text('description') ?? '';
    const always = fields.flag('alwaysApply');
    const onRequest = description ? 'model_decision' : 'manual';
    const implied = always ? 'always_on' : globs.length > 0 ? 'glob' : always === false ? onRequest : 'always_on';
    const trigger = RULE_TRIGGERS.find((each) => each === fields.text('trigger')) ?? implied;
    return { fields: { trigger, description, globs: trigger === 'glob' ? globs : [], body } };
  },
};

export const rule: KindModule<'rule'> = {
  readFolder: collection('rule', (explorer, child) =>
    isEntryFileName(child.name) ? readMarkdownFile(explorer, ruleReader, child, stemOf(child)) : [],
  ),
  fromForm: ({ globs, description }) => ({
    trigger: globs ? 'glob' : 'always_on',
    description,
    globs: globs && splitGlobs(globs).join(','),
  }),
};
