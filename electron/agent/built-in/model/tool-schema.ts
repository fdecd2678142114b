// Servers write any JSON Schema, and a provider refuses the whole request over one that it dislikes. A looser schema
// does no harm, since the server checks the arguments itself.
import { atPointer } from '../../../../shared/json.ts';
import { isMap } from '../../../formats/values.ts';

type Schema = Record<string, unknown>;

const ONE_SCHEMA = ['items', 'not', 'contains', 'propertyNames', 'if', 'then', 'else'];
const SCHEMA_LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
/** OpenAI and Anthropic take none of these at the top. */
const NOT_AT_THE_TOP = ['anyOf', 'oneOf', 'allOf', 'enum', 'const', 'not', 'if', 'then', 'else', '$ref', '$schema'];
const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
/** Some provider checks that each of these keywords has a value of the right kind. */
const VALUE_CHECKS: [keyword: RegExp, test: (value: unknown) => boolean][] = [
  [/^(title|description|pattern|format)$/, (value) => typeof value === 'string'],
  [
    /^((min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf)$/,
    (value) => typeof value === 'number',
  ],
  [/^(enum|required|examples)$/, Array.isArray],
  [/^type$/, (value) => [value].flat().every((type) => TYPES.includes(type))],
];
const MAX_DEPTH = 32;
/** References can multiply a small schema without end. */
const MAX_INLINED = 200;

const asSchema = (value: unknown): Schema => (isMap(value) ? value : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const mapValues = (map: unknown, change: (value: unknown) => unknown) =>
  Object.fromEntries(Object.entries(asSchema(map)).map(([name, value]) => [name, change(value)]));

function lookUp(root: Schema, reference: unknown): Schema | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  const found = atPointer(root, reference);
  return isMap(found) ? found : undefined;
}

/** The alternatives at the top are folded into one object that has all their properties. */
function flatten(schema: Schema, root: Schema, seen: Set<unknown>): { properties: Schema; required: unknown[] } {
  if (seen.has(schema) || seen.size > MAX_INLINED) return { properties: {}, required: [] };
  seen.add(schema);
  const parts = (list: unknown[]) => list.map((each) => flatten(asSchema(each), root, seen));
  const own = { properties: asSchema(schema.properties), required: asList(schema.required) };
  const all = [...parts([lookUp(root, schema.$ref) ?? [], asList(schema.allOf)].flat()), own];
  const either = parts([...asList(schema.anyOf), ...asList(schema.oneOf)]);
  const variants = Map.groupBy(
    either.flatMap(({ properties }) => Object.entries(properties)),
    ([name]) => name,
  );
  const merged = [...variants].map(([name, entries]) => {
    const distinct = [...new Map(entries.map(([, each]) => [JSON.stringify(each), each])).values()];
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  const inEvery = either[0]?.required.filter((name) => either.every(({ required }) => required.includes(name))) ?? [];
  return {
    properties: Object.fromEntries([...merged, ...all.flatMap(({ properties }) => Object.entries(properties))]),
    required: [...new Set([...all.flatMap(({ required }) => required), ...inEvery])],
  };
}

/** What older drafts and careless servers write is rewritten in this one schema, and not in its children. */
function repair(written: Schema): Schema {
  const kept = Object.entries(written).filter(([key, value]) => value !== null || key === 'default' || key === 'const');
  const schema = Object.fromEntries(kept);
  if (Array.isArray(schema.items)) schema.items = schema.items.length > 0 ? { anyOf: schema.items } : {};
  if ([schema.type].flat().includes('array')) schema.items ??= {};
  for (const bound of ['Minimum', 'Maximum']) {
    const [exclusive, plain] = [`exclusive${bound}`, bound.toLowerCase()];
    if (schema[exclusive] === true && typeof schema[plain] === 'number') schema[exclusive] = schema[plain];
  }
  for (const [key, value] of Object.entries(schema))
    if (VALUE_CHECKS.some(([keyword, test]) => keyword.test(key) && !test(value))) delete schema[key];
  if (Array.isArray(schema.required) && isMap(schema.properties))
    schema.required = schema.required.filter((name) => Object.hasOwn(asSchema(schema.properties), name));
  return schema;
}

/** Every provider takes the result. `inlines` replaces each reference by what it names. */
export function normalizeSchema(root: Schema, inlines = false): Schema {
  const { properties, required } = flatten(root, root, new Set());
  const top = Object.entries(root).filter(
    ([key]) => !NOT_AT_THE_TOP.includes(key) && !(inlines && (key === '$defs' || key === 'definitions')),
  );
  let inlined = 0;
  const visit = (value: unknown, above: readonly unknown[]): Schema => {
    const { $ref, ...rest } = asSchema(value);
    if (above.length > MAX_DEPTH) return {};
    const target = lookUp(root, $ref);
    // A reference into the top's alternatives would lead nowhere once they are folded.
    const mayStay = !inlines && /^#(\/(\$defs|definitions)\/|$)/.test(String($ref));
    if (target && !mayStay && !above.includes(target) && ++inlined <= MAX_INLINED)
      return visit({ ...target, ...rest }, [...above, target]);
    const schema = repair(target && mayStay ? { $ref, ...rest } : rest);
    const child = (each: unknown) => visit(each, [...above, value]);
    for (const key of ONE_SCHEMA) if (key in schema) schema[key] = child(schema[key]);
    for (const key of SCHEMA_LISTS) if (key in schema) schema[key] = asList(schema[key]).map(child);
    for (const key of SCHEMA_MAPS) if (key in schema) schema[key] = mapValues(schema[key], child);
    if (isMap(schema.additionalProperties)) schema.additionalProperties = child(schema.additionalProperties);
    return schema;
  };
  const flat = {
    ...Object.fromEntries(top),
    type: 'object',
    properties,
    required: required.length > 0 ? required : null,
  };
  return visit(flat, []);
}
