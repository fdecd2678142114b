// This file finds the packages and images that a command fetches, and says whether each has a fixed version.
import { type Call, oneOf } from './programs.ts';

export interface Fetched {
  /** The text is as written, as in `some-server@latest`. */
  written: string;
  kind: 'npm' | 'python' | 'image' | 'go';
  verb: 'Runs' | 'Installs';
  /** The runner takes a copy that the project has installed, if there is one. */
  prefersInstalled?: boolean;
}

const NPM_VALUE = oneOf(`-p --package -c --call -w --workspace -F --filter -C --dir --cwd --prefix --registry --cache
  --loglevel --node-options --userconfig --tag --omit --include`);
const PYTHON_VALUE = oneOf(`--from --spec --with -w --with-editable --with-requirements -p --python --directory
  --project --package --extra --group --env-file -i --index --index-url --extra-index-url --default-index -f
  --find-links -r --requirements? -c --constraints? -e --editable -t --target --prefix --pip-args --prerelease
  --cache-dir --exclude-newer --refresh-package --only-binary --no-binary --trusted-host --timeout`);
/** Most of Docker's options take a value, so those that take none are listed. */
const DOCKER_SWITCH = oneOf(`-[itdPq]+ --rm --init --interactive --tty --detach --privileged --read-only --quiet
  --publish-all --no-healthcheck --sig-proxy`);
const takesDockerValue = (option: string) => !DOCKER_SWITCH.test(option) && !/^-\w./.test(option);

interface Arguments {
  operands: string[];
  options: [name: string, value: string][];
}

/** What follows this many operands is for the program that is run. */
function readArguments(args: readonly string[], takesValue: (option: string) => boolean, count = args.length) {
  const read: Arguments = { operands: [], options: [] };
  for (let at = 0; at < args.length && read.operands.length < count; at += 1) {
    const word = args[at] ?? '';
    const [, name, value] = /^(--?[\w-]*)(?:=(.*))?/s.exec(word) ?? [];
    if (!name) read.operands.push(word);
    else read.options.push([name, value ?? (name !== '--' && takesValue(word) ? (args[++at] ?? '') : '')]);
  }
  return read;
}

const valuesOf = ({ options }: Arguments, option: RegExp) =>
  options.flatMap(([name, value]) => (option.test(name) ? value : []));
const after = (args: readonly string[], word: string | undefined) => args.slice(args.indexOf(word ?? '') + 1);

function fromNpm({ name, args }: Call): Fetched[] {
  const read = (words: readonly string[], count?: number) =>
    readArguments(words, (each) => NPM_VALUE.test(each), count);
  const [verb = '', second] = read(args, 2).operands;
  const isRunner = name.endsWith('x');
  if (isRunner || verb === 'dlx' || (/^(npm|bun)$/.test(name) && /^(exec|x)$/.test(verb))) {
    const given = read(isRunner ? args : after(args, verb), 1);
    if (valuesOf(given, /^--(no|no-install|offline)$/).length > 0) return [];
    const packages = valuesOf(given, /^(-p|--package)$/);
    const prefersInstalled = verb !== 'dlx' && name !== 'pnpx';
    return (packages.length > 0 ? packages : given.operands).map((written) => ({
      written,
      kind: 'npm',
      verb: 'Runs',
      prefersInstalled,
    }));
  }
  const install = verb === 'global' ? second : verb;
  const packages = /^(i|install|add)$/.test(install ?? '') ? read(after(args, install)).operands : [];
  return packages.map((written) => ({ written, kind: 'npm', verb: 'Installs' }));
}

function fromPython({ name, args }: Call): Fetched[] {
  const read = (words: readonly string[], count?: number) =>
    readArguments(words, (each) => PYTHON_VALUE.test(each), count);
  const as = (verb: Fetched['verb'], all: string[]) =>
    all.map((written): Fetched => ({ written, kind: 'python', verb }));
  const [first, second] = read(args, 2).operands;
  const isTool = name === 'uv' && (first === 'tool' || first === 'pip');
  const verb = isTool ? second : first;
  if (name !== 'uvx' && verb === 'install') return as('Installs', read(after(args, verb)).operands);
  if (name !== 'uvx' && verb !== 'run') return [];
  const given = read(name === 'uvx' ? args : after(args, verb), 1);
  const from = valuesOf(given, /^--(from|spec)$/);
  // `uv run` runs a program of the project itself.
  const main = name === 'uv' && !isTool ? [] : from.length > 0 ? from : given.operands;
  return as('Runs', [
    ...main,
    ...valuesOf(given, /^(-w|--with)$/).flatMap((each) => each.split(/,(?=[a-z])(?![^[]*\])/i)),
  ]);
}

export function fetchedBy(call: Call): Fetched[] {
  const { name, args } = call;
  let fetched: Fetched[] = [];
  if (/^(npx|pnpx|bunx|npm|pnpm|yarn|bun)$/.test(name)) fetched = fromNpm(call);
  else if (/^(uvx?|pipx|pip[\d.]*)$/.test(name)) fetched = fromPython(call);
  else if (/^py/.test(name) && args[0] === '-m' && /^(pipx?|uv)$/.test(args[1] ?? ''))
    fetched = fromPython({ ...call, name: args[1] ?? '', args: args.slice(2) });
  else if (/^(docker|podman|nerdctl)$/.test(name) && args.slice(0, 2).includes('run') && args[0] !== 'compose')
    fetched = readArguments(after(args, 'run'), takesDockerValue, 1).operands.map((written) => ({
      written,
      kind: 'image',
      verb: 'Runs',
    }));
  else if (name === 'deno')
    fetched = args
      .filter((word) => /^(npm|jsr):/.test(word))
      .map((written) => ({ written, kind: 'npm', verb: 'Runs' }));
  else if (name === 'go' && /^(run|install)$/.test(args[0] ?? ''))
    fetched = args
      .filter((word) => /^[\w.-]+\/[^@]*@/.test(word))
      .map((written) => ({ written, kind: 'go', verb: args[0] === 'run' ? 'Runs' : 'Installs' }));
  return fetched.filter(({ written }) => isFromElsewhere(written));
}

/** A path is the repository's own, and what a variable holds is not known. */
export function isFromElsewhere(written: string): boolean {
  const isPath = /^([./~\\]|[a-z]:[/\\]|(file|link|workspace):)/i.test(written);
  const isFile = /\.([cm]?[jt]s|py|sh|whl|tgz|gz)$/.test(written) && /^[^@:]*\/[^:]*$/.test(written);
  return /^[\w@]/.test(written) && !isPath && !isFile && !/[$`{%]/.test(written);
}

export const isFromGit = (written: string) =>
  /^(git[+@:]|(github|gitlab|bitbucket):)|[@ ]git\+|\.git(#|@|$)|^https:\/\/github\.com\/[^/]+\/[^/]+$/.test(written);

export function isPinned({ written, kind }: Pick<Fetched, 'written' | 'kind'>): boolean {
  if (kind === 'image') return /@sha256:[\da-f]{64}$|:v?\d[^/:]*$/.test(written);
  if (/[#@](?:sha256=)?[\da-f]{7,64}($|[#&])/.test(written)) return true;
  // A branch or a tag can be moved.
  if (isFromGit(written)) return false;
  if (written.includes('://')) return /\d+\.\d+\.\d+/.test(URL.parse(written)?.pathname ?? '');
  if (kind === 'python') return /(===? ?|@)v?\d[\w.!+-]*($|[ ;])/.test(written);
  return /.@[=v]?\d+\.\d+\.\d+(?:[-+][\w.+-]*)?($|\/)/.test(written);
}

/** These programs come in a package of another name. */
const PACKAGES_OF = new Map(
  Object.entries({
    tsc: ['typescript'],
    tsgo: ['@typescript/native-preview'],
    biome: ['@biomejs/biome'],
    playwright: ['@playwright/test'],
    changeset: ['@changesets/cli'],
    commitlint: ['@commitlint/cli'],
    ng: ['@angular/cli'],
    nest: ['@nestjs/cli'],
    'svelte-kit': ['@sveltejs/kit'],
  }),
);

export const packagesWith = (program: string) => [program, ...(PACKAGES_OF.get(program) ?? [])];
