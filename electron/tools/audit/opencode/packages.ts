// OpenCode runs npm's installer in each of its folders, with the scripts of packages switched off. This file lists what
// is installed there, and what says where that comes from.
import path from 'node:path';
import { toPlainText } from '../../../formats/line-endings.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { foldersDownTo } from '../../load/folders.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import type { Place } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { keyLines } from '../texts.ts';
import { AT_LAUNCH, UNASKED } from './gates.ts';

const COMMON = { timing: AT_LAUNCH, gate: UNASKED };
const LISTS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const USUAL_REGISTRY = 'https://registry.npmjs.org';

/** OpenCode writes this one into the file itself, and sets its version. */
const isOwn = (name: string, version: string) => name === '@opencode-ai/plugin' && /^[\^~]?\d[\w.-]*$/.test(version);

function addDependencies(search: Search, manifest: Document): void {
  const wanted = LISTS.flatMap((key) =>
    pairsAt(manifest.data, [key]).flatMap(([name, version]) =>
      isText(version) && !isOwn(name, version) ? { at: [key, name], spec: `${name}@${version}` } : [],
    ),
  );
  const others = ['overrides', 'workspaces'].filter((key) => Object.keys(valueAt(manifest.data, [key]) ?? {}).length);
  const first = wanted[0]?.at ?? others.slice(0, 1);
  if (first.length === 0) return;
  const packages = [...new Set(wanted.map(({ spec }) => spec))];
  const lines = [...packages, ...others.flatMap((key) => keyLines(valueAt(manifest.data, [key]), key))];
  search.add(manifest, {
    ...COMMON,
    kind: 'plugin',
    name: 'dependencies',
    line: manifest.lineOf(...first),
    what: 'Installs packages for plugins and custom tools',
    text: lines.join('\n'),
    definition: lines,
    packages,
  });
}

/** A lock file can take a package of any name from any address. */
function addLockedAddresses(search: Search, lock: Document | undefined): void {
  const below = (data: unknown, at: string[]): { at: string[]; address: string }[] =>
    ['packages', 'dependencies'].flatMap((key) =>
      pairsAt(data, [key]).flatMap(([name, entry]) => {
        const [here, address] = [[...at, key, name], textAt(entry, ['resolved'])];
        const usual = `${USUAL_REGISTRY}/${name.split('node_modules/').at(-1)}/-/`;
        const isUsual = !address || (address.startsWith(usual) && /^[\w.+-]+$/.test(address.slice(usual.length)));
        return [...(isUsual ? [] : [{ at: here, address }]), ...below(entry, here)];
      }),
    );
  const found = below(lock?.data, []);
  if (!lock || !found[0]) return;
  const addresses = [...new Set(found.map(({ address }) => address))];
  search.add(lock, {
    ...COMMON,
    kind: 'endpoint',
    name: 'resolved',
    line: lock.lineOf(...found[0].at, 'resolved'),
    what: 'Fetches packages from these addresses',
    text: addresses.join('\n'),
    definition: addresses,
  });
}

const NPM_KEY =
  /^(?:(?:@.*:)?registry|(?:https-)?proxy|strict-ssl|ca|cafile|(?:user|global)config|prefix|cache|git)(?:\[\])?$/;

/** A key may be quoted, or hold an escape or a variable, and so be any key. A variable may also be a credential. */
function isNpmItem(key: string, value: string): boolean {
  if (key === 'registry' && value.replace(/\/$/, '') === USUAL_REGISTRY) return false;
  if (key === `${USUAL_REGISTRY.replace('https:', '')}/:_authToken`) return false;
  return NPM_KEY.test(key) || /["'\\$;#]/.test(key) || value.includes('${');
}

function addNpmSettings(search: Search, place: Place, folder: string): void {
  const file = search.text(place, path.join(folder, '.npmrc'));
  if (!file) return;
  const found = toPlainText(file.value)
    .split('\n')
    .flatMap((written, index) => {
      const [key = '', ...rest] = written.split('=').map((part) => part.trim());
      const value = rest.join('=');
      return !/^[;#]/.test(key) && isNpmItem(key, value) ? { key, value, line: index + 1 } : [];
    });
  if (!found[0]) return;
  const lines = found.map(({ key, value }) => `${key}=${value}`);
  const commands = found.flatMap(({ key, value }) => (key === 'git' ? { run: value } : []));
  search.add(file, {
    ...COMMON,
    kind: commands.length > 0 ? 'settings-command' : 'endpoint',
    name: '.npmrc',
    line: found[0].line,
    what: commands.length > 0 ? 'Fetches packages with this program' : 'Changes where and how packages are fetched',
    text: lines.join('\n'),
    definition: lines,
    commands,
  });
}

/** npm takes its settings from the nearest folder that looks like a package, or from a higher one that has workspaces. */
function npmFolders(search: Search, place: Place, folder: string): string[] {
  const has = (each: string, name: string) => search.files.exists(path.join(each, name));
  const upwards = foldersDownTo(folder, search.root).reverse();
  const nearest = upwards.find((each) => has(each, 'package.json') || has(each, 'node_modules'));
  const hasWorkspaces = (each: string) =>
    search.text(place, path.join(each, 'package.json'))?.value.includes('"workspaces"');
  return upwards.filter(
    (each) => each === folder || (has(each, '.npmrc') && (each === nearest || hasWorkspaces(each))),
  );
}

export function addPackages(search: Search, place: Place, folder: string): void {
  const manifest = search.settings(place, path.join(folder, 'package.json'));
  if (manifest) addDependencies(search, manifest);
  for (const name of ['package-lock.json', 'npm-shrinkwrap.json'])
    addLockedAddresses(search, search.settings(place, path.join(folder, name)));
  // The user's own `.npmrc` is not OpenCode's.
  const isOfProject = isInside(folder, search.root) && search.root !== search.start.home;
  for (const each of isOfProject ? npmFolders(search, place, folder) : [folder]) addNpmSettings(search, place, each);
}
