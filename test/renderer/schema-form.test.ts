import { expect, test } from 'vitest';
import { fieldsOf, readDraft, readRaw, toDraft } from '../../shared/schema-form.ts';

const fields = fieldsOf({
  required: ['text'],
  properties: {
    text: { type: 'string' },
    count: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    ratio: { type: ['number', 'null'] },
    dry: { type: 'boolean' },
    paths: { type: 'array' },
    anything: true,
  },
});
const read = (typed) => readDraft(fields, new Map(Object.entries(typed)));

test('each field gives its own type, and an empty one is left out', () => {
  const { input, faults } = read({
    text: ' 12 ',
    count: ' 0 ',
    ratio: ' ',
    dry: 'false',
    paths: '["a"]',
    anything: 'null',
  });
  expect(input).toEqual({ text: ' 12 ', count: 0, dry: false, paths: ['a'], anything: null });
  expect(faults.size).toBe(0);
});

test('each wrong field is named', () => {
  const { faults } = read({ count: '1.5', ratio: '1,5', paths: '{}', anything: 'bare' });
  expect([...faults.keys()]).toEqual(['count', 'ratio', 'paths', 'anything']);
});

test('JSON goes back to the form only when nothing is lost', () => {
  expect(toDraft(fields, { count: 3 })).toEqual(new Map([['count', '3']]));
  for (const input of [{ other: 1 }, { text: 3 }, { count: null }]) expect(toDraft(fields, input)).toBeNull();
  expect(readRaw('[]').fault).toMatch(/object/);
  expect(readRaw('{').fault).toMatch(/not JSON/);
});

test('a malformed schema gives no fields', () => {
  expect(fieldsOf({ properties: 'x', required: 4 })).toEqual([]);
});

test('a required text may be empty in a tool, unless its schema says otherwise, and not in an answer', () => {
  expect(read({})).toEqual({ input: { text: '' }, faults: new Map() });
  expect(readDraft(fields, new Map(), false).faults.get('text')).toBe('This is required.');
  const named = fieldsOf({ required: ['name'], properties: { name: { type: 'string', minLength: 1 } } });
  expect(readDraft(named, new Map()).faults.get('name')).toBe('This is required.');
});

const $ref = '#/$defs/Size';
test.each([
  [{ $ref }, ['s', 'm']],
  [{ allOf: [{ $ref }] }, ['s', 'm']],
  [{ anyOf: [{ $ref }, { type: 'null' }], default: null }, ['s', 'm']],
  [{ type: 'array', items: { $ref } }, ['s', 'm']],
  [{ anyOf: [{ $ref }, { const: 'l' }] }, ['s', 'm', 'l']],
  [{ type: 'string', enum: ['s', 'm'], enumNames: ['Small', 'Medium'] }, ['Small', 'Medium']],
  [{ type: 'string', oneOf: [{ const: 's', title: 'Small' }] }, ['Small']],
  [{ anyOf: [{ $ref }, { type: 'string' }] }, undefined],
  [{ $ref: '#/$defs/Loop' }, undefined],
])('the choices of %j', (size, labels) => {
  const $defs = { Size: { type: 'string', enum: ['s', 'm'] }, Loop: { $ref: '#/$defs/Loop' } };
  expect(fieldsOf({ $defs, properties: { size } })[0].choices?.map(({ label }) => label)).toEqual(labels);
});

test.each([
  [{ type: 'integer', minimum: 1, maximum: 5 }, '5', '6'],
  [{ type: 'string', maxLength: 2 }, '😀😀', 'abc'],
  [{ type: 'string', format: 'email' }, 'a@b.test', 'a'],
  [{ type: 'string', format: 'date' }, '2028-02-29', '2027-02-29'],
  [{ type: 'string', format: 'date-time' }, '2028-02-29T10:00:00Z', '2028-02-29'],
  [{ type: 'array', minItems: 1 }, '[1]', '[]'],
])('%j takes %s and not %s', (value, good, bad) => {
  const errorsOf = (text) => readDraft(fieldsOf({ properties: { value } }), new Map([['value', text]])).faults.size;
  expect([errorsOf(good), errorsOf(bad)]).toEqual([0, 1]);
});
