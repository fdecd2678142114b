// A JSON Schema is shown as a form, both for a tool's input and for what a server asks of the user.
import { atPointer, tryParseJson } from './json.ts';

type Json = Record<string, unknown>;

export interface Choice {
  value: unknown;
  label: string;
}

/** A field stands for one property. Whatever has no simpler control is typed as JSON. */
export interface InputField {
  name: string;
  /** The title is empty when the schema gives none. */
  title: string;
  description: string;
  isRequired: boolean;
  /** The type is one of JSON Schema's, or `JSON`. */
  type: string;
  /** An array has the choices of its items. */
  choices: Choice[] | null;
  /** The field starts with the schema's default. */
  initial: unknown;
  schema: Json;
}

/** A draft holds what has been typed into each field. An empty field is left out. */
export type Draft = ReadonlyMap<string, string>;

const REQUIRED = 'This is required.';
/** A schema may refer to itself. */
const MAX_DEPTH = 8;

const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
const labelOf = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);

const TYPES: ReadonlyMap<unknown, { accepts: (value: unknown) => boolean; fault: string }> = new Map([
  ['number', { accepts: Number.isFinite, fault: 'Type a number, such as 2.5.' }],
  ['integer', { accepts: Number.isSafeInteger, fault: 'Type a whole number.' }],
  ['array', { accepts: Array.isArray, fault: 'Type a JSON array, such as ["a", "b"].' }],
  ['object', { accepts: isObject, fault: 'Type a JSON object, such as {"a": 1}.' }],
]);

const FORMATS = new Map<unknown, { accepts: (text: string) => boolean; fault: string }>([
  ['email', { accepts: (text) => /^[^\s@]+@[^\s@]+$/.test(text), fault: 'Type an email address.' }],
  ['uri', { accepts: (text) => URL.canParse(text), fault: 'Type a whole address, such as https://example.com.' }],
  ['date', { accepts: isDay, fault: 'Type a date, such as 2030-12-31.' }],
  [
    'date-time',
    {
      accepts: (text) => isDay(text.slice(0, 10)) && /^T\d\d:\d\d/i.test(text.slice(10)) && !!new Date(text).toJSON(),
      fault: 'Type a date and a time, such as 2030-12-31T09:30:00Z.',
    },
  ],
]);

function referredTo(reference: unknown, root: Json): unknown {
  const pointer = textOf(reference);
  return pointer.startsWith('#/') ? atPointer(root, pointer) : undefined;
}

/**
 * The real schema may be behind a `$ref`, an `allOf` of one, or "this, or null", which is how an optional value is
 * often written.
 */
function flatten(written: unknown, root: Json, depth = MAX_DEPTH): Json {
  if (!isObject(written) || depth === 0) return {};
  const branches = listOf(written.anyOf ?? written.oneOf ?? written.allOf).filter(
    (branch) => Object(branch).type !== 'null',
  );
  const inner =
    referredTo(written.$ref, root) ??
    (branches.length === 1 && !('const' in Object(branches[0])) ? branches[0] : undefined);
  const { title: _title, ...base } = flatten(inner, root, depth - 1);
  const { anyOf: _anyOf, oneOf: _oneOf, ...own } = written;
  // The title of a shared definition names its type, and not the field.
  const merged: Json = { ...base, ...(inner ? own : written) };
  const types = [merged.type].flat().filter((type) => type !== 'null');
  return { ...merged, type: types.length === 1 ? types[0] : undefined };
}

function choicesOf(schema: Json, root: Json, depth = 2): Choice[] | null {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  const titles = 'const' in schema ? [schema.title] : listOf(schema.enumNames);
  if (Array.isArray(values))
    return values.flatMap((value, index) =>
      value === null ? [] : { value, label: textOf(titles[index]) || labelOf(value) },
    );
  if (schema.type === 'boolean') return [true, false].map((value) => ({ value, label: String(value) }));
  const branches = depth > 0 ? listOf(schema.oneOf ?? schema.anyOf) : [];
  const lists = branches.map((branch) =>
    Object(branch).type === 'null' ? [] : choicesOf(flatten(branch, root), root, depth - 1),
  );
  return lists.length > 0 && lists.every((list) => list !== null) ? lists.flat() : null;
}

export function fieldsOf(root: Json): InputField[] {
  const { properties, required } = flatten(root, root);
  return Object.entries(isObject(properties) ? properties : {}).map(([name, written]) => {
    const schema = flatten(written, root);
    const choices = choicesOf(schema.type === 'array' ? flatten(schema.items, root) : schema, root);
    const isText = choices?.every(({ value }) => typeof value === 'string');
    return {
      name,
      title: textOf(schema.title),
      description: textOf(schema.description),
      isRequired: listOf(required).includes(name),
      type: textOf(schema.type) || (isText ? 'string' : 'JSON'),
      choices,
      initial: schema.default ?? undefined,
      schema,
    };
  });
}

export function toText({ type }: InputField, value: unknown): string {
  return type === 'string' && typeof value === 'string' ? value : JSON.stringify(value);
}

function breachOf({ schema }: InputField, value: unknown): string | undefined {
  const [size, least, most, unit] =
    typeof value === 'string'
      ? [[...value].length, schema.minLength, schema.maxLength, 'The length']
      : Array.isArray(value)
        ? [value.length, schema.minItems, schema.maxItems, 'The number of items']
        : [Number(value), schema.minimum, schema.maximum, 'It'];
  if (typeof least === 'number' && size < least) return `${unit} must be at least ${least}.`;
  if (typeof most === 'number' && size > most) return `${unit} must be at most ${most}.`;
  const format = FORMATS.get(schema.format);
  return typeof value === 'string' && format && !format.accepts(value) ? format.fault : undefined;
}

/** With `takesEmptyText`, a required text that was left empty is sent so, as for a tool's "replace with". */
export function readField(
  field: InputField,
  text: string,
  takesEmptyText = false,
): { value?: unknown; fault?: string } {
  const { type, isRequired, choices } = field;
  if (type === 'string' ? text === '' : text.trim() === '') {
    if (!isRequired) return {};
    const mayBeEmpty = type === 'string' && (choices?.some(({ value }) => value === '') ?? takesEmptyText);
    return mayBeEmpty && !breachOf(field, '') ? { value: '' } : { fault: REQUIRED };
  }
  const value = type === 'string' ? text : type === 'number' || type === 'integer' ? Number(text) : tryParseJson(text);
  const { accepts, fault } = TYPES.get(type) ?? {
    accepts: () => value !== undefined,
    fault: 'Type JSON; text goes in double quotes.',
  };
  const problem = accepts(value) ? breachOf(field, value) : fault;
  return problem ? { fault: problem } : { value };
}

export function readDraft(
  fields: readonly InputField[],
  draft: Draft,
  takesEmptyText = true,
): { input: Json; faults: Draft } {
  const read = fields.map((field) => ({
    name: field.name,
    ...readField(field, draft.get(field.name) ?? '', takesEmptyText),
  }));
  return {
    input: Object.fromEntries(read.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]))),
    faults: new Map(read.flatMap(({ name, fault }) => (fault ? [[name, fault]] : []))),
  };
}

export function readRaw(text: string): { input: Json; fault?: undefined } | { input?: undefined; fault: string } {
  try {
    const input: unknown = JSON.parse(text.trim() || '{}');
    return isObject(input) ? { input } : { fault: 'The input must be a JSON object.' };
  } catch (error) {
    return { fault: `This is not JSON: ${(error as SyntaxError).message}` };
  }
}

/** The result is null when the form cannot hold all of the input. */
export function toDraft(fields: readonly InputField[], input: Json): Draft | null {
  const given = fields.filter(({ name }) => Object.hasOwn(input, name));
  const draft = new Map(given.map((field) => [field.name, toText(field, input[field.name])]));
  const back = readDraft(fields, draft).input;
  return Object.keys(input).every((name) => JSON.stringify(back[name]) === JSON.stringify(input[name])) ? draft : null;
}
