// This script builds dist/: `node scripts/build.mjs [--if-stale] [node] [renderer] [types]`. By default it builds all
// parts.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { bundleNode } from './bundle-node.mjs';
import { root, runOrFail } from './setup/process.mjs';

async function buildRenderer() {
  const [vite, react] = await Promise.all([import('vite'), import('@vitejs/plugin-react')]);
  await vite.build({
    root: path.join(root, 'renderer'),
    base: './',
    configFile: false,
    logLevel: 'warn',
    plugins: [react.default()],
    // Inlined assets would need `data:` in the content security policy.
    build: {
      outDir: '../dist/renderer',
      emptyOutDir: true,
      license: { fileName: 'licences.md' },
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
    },
  });
}

function buildTypes() {
  rmSync(path.join(root, 'dist/types'), { recursive: true, force: true });
  runOrFail(process.execPath, [path.join(root, 'node_modules/typescript/bin/tsc'), '-p', 'tsconfig.library.json']);
}

const PARTS = {
  types: { build: buildTypes, folders: ['electron', 'shared'] },
  node: { build: bundleNode, folders: ['electron', 'shared'] },
  renderer: { build: buildRenderer, folders: ['renderer', 'shared'] },
};

/** Folders count too, so that a deleted file is noticed. */
function lastChange(folders) {
  const sources = folders.flatMap((folder) =>
    ['', ...readdirSync(path.join(root, folder), { recursive: true })].map((name) => path.join(folder, name)),
  );
  const inputs = [
    ...sources,
    'package.json',
    'docs/diagnostics.md',
    'scripts/build.mjs',
    'scripts/bundle-node.mjs',
    'scripts/cli-start.cjs',
  ];
  return String(Math.max(...inputs.map((name) => statSync(path.join(root, name)).ctimeMs)));
}

async function buildPart(name, onlyIfStale) {
  const stamp = path.join(root, `dist/.${name}-built`);
  const changed = lastChange(PARTS[name].folders);
  if (onlyIfStale && existsSync(stamp) && readFileSync(stamp, 'utf8') === changed) return;
  rmSync(stamp, { force: true });
  await PARTS[name].build();
  writeFileSync(stamp, changed);
}

const { values, positionals } = parseArgs({ options: { 'if-stale': { type: 'boolean' } }, allowPositionals: true });
const wanted = positionals.length > 0 ? positionals : Object.keys(PARTS);
await Promise.all(wanted.map((name) => buildPart(name, values['if-stale'])));
