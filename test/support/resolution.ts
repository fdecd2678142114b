import path from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import type { FileSystem } from '../../electron/fs/read.ts';
import { toManifest } from '../../electron/protocol/manifest.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { type Manifest, manifestSchema } from '../../shared/manifest.ts';
import { scratchWorld } from './scratch.ts';
import type { Files, World } from './world.ts';

export type Flags = Omit<Parameters<typeof loadConfig>[0], 'env' | 'cwd'>;

export const scanOf = async (world: World) => resolve(await loadConfig({ env: world.env, cwd: world.ws })).scan;

/** The result is what `dotdeck inspect --json` would print in `ws/`, without the cost of a process. */
export async function manifestOf(world: World, flags: Flags = {}, fs?: FileSystem) {
  const config = await loadConfig({ env: world.env, cwd: world.ws, ...flags });
  return toManifest(resolve(config, { fs }));
}

export function inspect(files: Files, flags?: Flags) {
  return manifestOf(scratchWorld(files), flags);
}

/** The configuration file turns the protocol on. Lines before any table header belong to `[dotagents]`. */
export function config(...lines: string[]): Files {
  return { 'app/config.toml': ['[dotagents]', 'enabled = true', ...lines, ''].join('\n') };
}

export const listEntries = ({ entries }: Manifest) =>
  entries.map(({ status, source, kind, id }) => `${status} ${source.layer} ${kind} ${id}`);

/** The short skills and made-up keys of most rows would get this advice. `test/protocol/checks.test.ts` covers it. */
const ADVICE = ['skill_not_portable', 'skill_file_name', 'literal_secret'];
const problemsOf = ({ diagnostics }: Manifest) => diagnostics.filter(({ code }) => !ADVICE.includes(code));

export const listProblems = (manifest: Manifest) =>
  problemsOf(manifest).map(({ severity, code }) => `${severity} ${code}`);

export interface Case {
  files: Files;
  flags?: Flags;
  /** The list holds every entry, as `status layer kind id`, in the manifest's order. */
  entries?: string[];
  /** The last entry must have this status, and these among its fields. */
  status?: string;
  fields?: Record<string, unknown>;
  /** The list holds every diagnostic, as `severity code`. If it is left out, there must be none. */
  problems?: string[];
  /** The first diagnostic points here: the end of `path`, `path:line` or `path:line:column`. */
  at?: string;
  /** The diagnostics must hold the texts in `says`, and the manifest none of those in `hides`. */
  says?: string[];
  hides?: string[];
  manifest?: Record<string, unknown>;
}

/** An entry that has one error has this outcome. */
export const invalid = (code: string) => ({ status: 'invalid', problems: [`error ${code}`] });

function check(manifest: Manifest, expected: Case) {
  const messages = manifest.diagnostics.map(({ message }) => message).join('\n');
  expect(listProblems(manifest).sort(), messages).toEqual((expected.problems ?? []).toSorted());
  for (const text of expected.says ?? []) expect(messages).toContain(text);
  for (const text of expected.hides ?? []) expect(JSON.stringify(manifest)).not.toContain(text);
  if (expected.at) {
    const [file, ...position] = expected.at.split(':');
    const source = problemsOf(manifest)[0].source;
    expect(source.path.slice(-file.length)).toBe(path.normalize(file));
    expect([source.line, source.column].slice(0, position.length)).toEqual(position.map(Number));
  }

  const last = manifest.entries.at(-1);
  if (expected.entries) expect(listEntries(manifest)).toEqual(expected.entries);
  if (expected.status) expect(last?.status).toBe(expected.status);
  for (const [name, value] of Object.entries(expected.fields ?? {})) expect(last?.fields[name], name).toEqual(value);
  if (expected.manifest) expect({ ...manifest, diagnostics: problemsOf(manifest) }).toMatchObject(expected.manifest);
  expect(manifestSchema.safeParse(manifest).error).toBeUndefined();
}

/** Each row becomes a test. */
export function testCases(cases: Record<string, Case>) {
  for (const [name, expected] of Object.entries(cases)) {
    test(name, async () => check(await inspect(expected.files, expected.flags), expected));
  }
}

/** One rule is tested with several spellings of an input. */
export function each<Input>(title: string, inputs: Input[], make: (input: Input) => Case) {
  return Object.fromEntries(inputs.map((input) => [`${title}: ${JSON.stringify(input)}`, make(input)]));
}
