import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalizeSchema } from '../../../electron/agent/built-in/model/tool-schema.ts';
import { schemasArePlain } from '../../support/providers/rules.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const [text, number] = [{ type: 'string' }, { type: 'number' }];

test.each([
  ['nothing', {}, object({})],
  [
    'alternatives',
    {
      oneOf: [
        object({ kind: { const: 'a' }, a: text }, { required: ['kind', 'a'] }),
        object({ kind: { const: 'b' }, b: number }, { required: ['kind'] }),
      ],
    },
    object({ kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, a: text, b: number }, { required: ['kind'] }),
  ],
  [
    'one of two arguments',
    object({ a: text, b: text }, { anyOf: [{ required: ['a'] }, { required: ['b'] }] }),
    object({ a: text, b: text }),
  ],
  [
    'a reference at the top',
    { allOf: [{ $ref: '#/$defs/in' }], $defs: { in: object({ a: text }, { required: ['a'] }) } },
    object({ a: text }, { required: ['a'], $defs: { in: object({ a: text }, { required: ['a'] }) } }),
  ],
  [
    'lists with no items, and tuples',
    object({ a: { type: ['array', 'null'] }, b: { type: 'array', items: [text, number] } }),
    object({ a: { type: ['array', 'null'], items: {} }, b: { type: 'array', items: { anyOf: [text, number] } } }),
  ],
  [
    'older drafts and slips',
    object(
      {
        a: { ...number, minimum: 0, exclusiveMinimum: true, required: true },
        b: true,
        e: { type: 'str', description: 5, enum: 'abc', maxLength: '9' },
        c: { type: 'any', description: null },
        d: { $ref: '#/$defs/gone' },
      },
      { required: ['a', 'z'], $schema: 'http://json-schema.org/draft-04/schema#' },
    ),
    object({ a: { ...number, minimum: 0, exclusiveMinimum: 0 }, b: {}, c: {}, d: {}, e: {} }, { required: ['a'] }),
  ],
])('a schema with %s is fixed', (_what, written, sent) => {
  expect(normalizeSchema(written)).toEqual(sent);
});

test('a sound schema stays as it is, also where names and values look like keywords', () => {
  const schema = object(
    {
      anyOf: text,
      required: { type: 'boolean' },
      tree: { $ref: '#/$defs/tree' },
      shape: { default: { type: 'array' } },
    },
    { additionalProperties: false, required: ['anyOf'], $defs: { tree: object({ next: { $ref: '#/$defs/tree' } }) } },
  );
  expect(normalizeSchema(schema)).toEqual(schema);
  expect(normalizeSchema(schema, true).properties.tree).toEqual(object({ next: {} }));
});

test('references that multiply give a schema of bounded size', () => {
  const level = (index) => {
    const next = { $ref: `#/$defs/${index + 1}` };
    return object({ a: next, b: next }, { anyOf: [next, next, next] });
  };
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [index, level(index)]));
  expect(JSON.stringify(normalizeSchema({ $ref: '#/$defs/0', $defs }, true)).length).toBeLessThan(100_000);
});

test('whatever a server writes comes out as the providers take it', () => {
  const { schema } = fc.letrec((tie) => {
    const child = fc.oneof({ depthSize: 'small', maxDepth: 3 }, fc.constantFrom(true, null, 'x', text), tie('schema'));
    const list = fc.array(child, { maxLength: 2 });
    const keys = {
      ...{ anyOf: list, oneOf: list, allOf: list, not: child, items: fc.oneof(child, list) },
      type: fc.constantFrom('object', 'array', 'string'),
      properties: fc.dictionary(fc.constantFrom('a', 'b'), child),
      $ref: fc.constantFrom('#', '#/anyOf/0', '#/properties/a', 'other.json'),
    };
    return { schema: fc.record(keys, { requiredKeys: [] }) };
  });
  return fc.assert(
    fc.property(schema, fc.boolean(), (written, inlines) => {
      expect(schemasArePlain({ tools: [{ name: 't', schema: normalizeSchema(written, inlines) }] })).toBeUndefined();
    }),
    { seed: 3, numRuns: 60 },
  );
});
