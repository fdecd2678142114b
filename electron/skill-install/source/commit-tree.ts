// This file shows a commit as a tree, from one listing, with no checkout.
import path from 'node:path';
import { MAX_PATH_LENGTH } from '../../base/limits.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { applyAttributes } from './attributes.ts';
import type { Commit, Repository } from './repository.ts';
import { type Entry, parentOf, type Tree, within } from './tree.ts';

const TYPES: Record<string, Entry['type']> = { '040000': 'folder', '120000': 'link', '160000': 'submodule' };
const MAX_LINKS = 10_000;
/** Links are followed by absolute paths, so the tree is given a place. Nothing on the disk is looked at. */
const ROOT = path.resolve('/dotdeck-commit');

function* recordsOf(listing: Buffer): Generator<string> {
  for (let at = 0, end = listing.indexOf(0); end !== -1; at = end + 1, end = listing.indexOf(0, at))
    yield listing.toString('utf8', at, end);
}

/** A local source may be a folder inside its repository, which `base` then names. */
export async function commitTree(repository: Repository, commit: Commit, base = ''): Promise<Tree> {
  const above = base.split('/').map((_, index, names) => within(names.slice(0, index).join('/'), '.gitattributes'));
  const options = ['-r', '-t', '-l', '-z', '--full-tree'];
  const paths = base ? [base, ...above] : [];
  const listing = await repository.ask(['--literal-pathspecs', 'ls-tree', ...options, commit.id, '--', ...paths]);
  const entries = new Map<string, Entry>();
  const children = new Map<string, Entry[]>();
  const attributes: Entry[] = [];
  const links: Entry[] = [];
  if (!base) entries.set('', { path: '', name: '', type: 'folder', size: 0, isExecutable: false, id: commit.treeId });

  await forEachInSlices(recordsOf(listing), (record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , id, size] = record.slice(0, tab).split(/ +/);
    const whole = record.slice(tab + 1);
    const entry: Entry = {
      path: whole.slice(base ? base.length + 1 : 0),
      name: whole.slice(whole.lastIndexOf('/') + 1),
      type: TYPES[mode] ?? 'file',
      size: Number(size) || 0,
      isExecutable: mode === '100755',
      id,
    };
    if (entry.name === '.gitattributes' && entry.type === 'file') attributes.push({ ...entry, path: whole });
    // A tree that was made by hand can hold a name twice.
    if ((base && !`${whole}/`.startsWith(`${base}/`)) || entries.has(entry.path)) return;
    entries.set(entry.path, entry);
    if (entry.type === 'link' && entry.size <= MAX_PATH_LENGTH && links.length < MAX_LINKS) links.push(entry);
    if (entry.path === '') return;
    const siblings = children.get(parentOf(entry.path));
    if (siblings) siblings.push(entry);
    else children.set(parentOf(entry.path), [entry]);
  });

  const targets = await repository.blobs(links);
  for (const [index, link] of links.entries()) link.target = String(targets[index]);

  return {
    root: ROOT,
    at: (file) => entries.get(file),
    childrenOf: (folder) => children.get(folder) ?? [],
    read: (files) => repository.blobs(files),
    async checkOut(files) {
      const fromTop = files.map((file) => ({ ...file, path: within(base, file.path) }));
      return applyAttributes(repository, attributes, fromTop, await repository.blobs(files));
    },
  };
}
