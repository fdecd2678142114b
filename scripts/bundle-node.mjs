// This file bundles all that runs with Node's powers into dist/.
import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { licencesOf } from './licences.mjs';
import { inRoot, root } from './setup/process.mjs';

/**
 * Each bundle is one file with lazy chunks, so that a command pays only for the code that it runs. The programs are
 * CommonJS, which starts faster: importing `node:fs` or `node:util` as a module loads all that they load lazily.
 */
const BUNDLES = [
  { input: 'electron/cli/main.ts', name: 'cli', format: 'cjs', entry: 'chunks/cli/main' },
  { input: 'electron/desktop/main.ts', name: 'main', format: 'cjs' },
  { input: 'electron/desktop/preload.ts', name: 'preload', format: 'cjs' },
  { input: 'electron/library/index.ts', name: 'index', format: 'esm' },
  { input: 'electron/knowledge/worker.ts', name: 'knowledge-worker', format: 'esm' },
  { input: 'electron/cost/worker.ts', name: 'tokens-worker', format: 'esm' },
  { input: 'electron/usage/worker.ts', name: 'usage-worker', format: 'esm' },
  { input: 'electron/usage/database-worker.ts', name: 'usage-database-worker', format: 'esm' },
];

/** These imports, matched by importer and name, get an empty module. */
const LEFT_OUT = [
  // Dotdeck gives gray-matter its own engines. The stock ones bring a second YAML parser, and run `---js` as code.
  { importer: /node_modules.gray-matter/, name: /\/engines$/ },
  // Commander needs this slow module only for subcommands that are programs of their own, and Dotdeck has none.
  { importer: /node_modules.commander/, name: /^node:child_process$/ },
];
const EMPTY = '\0empty.cjs';
const leaveOut = {
  name: 'leave-out',
  resolveId: {
    filter: { id: LEFT_OUT.map(({ name }) => name) },
    handler: (name, importer) =>
      LEFT_OUT.some((each) => each.name.test(name) && each.importer.test(importer)) ? EMPTY : null,
  },
  load: { filter: { id: /empty\.cjs$/ }, handler: (id) => (id === EMPTY ? 'module.exports = {};' : null) },
};

/** Read as JSON, the tokenizer's table takes 25 MB less memory than it does as code. */
const tableAsJson = {
  name: 'table-as-json',
  load: {
    filter: { id: /gpt-tokenizer.*bpeRanks.o200k_base\.js$/ },
    async handler(id) {
      const { default: table } = await import(pathToFileURL(id).href);
      return `export default JSON.parse(${JSON.stringify(JSON.stringify(table))});`;
    },
  },
};

/** The result lists the files that went into the bundle. */
async function bundle({ input, name, format, entry = name }) {
  const extension = format === 'cjs' ? 'cjs' : 'js';
  const { output } = await build({
    cwd: root,
    input,
    platform: 'node',
    external: ['electron', '@vscode/ripgrep', 'better-sqlite3'],
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node22' },
    moduleTypes: { '.md': 'text' },
    plugins: [leaveOut, tableAsJson],
    checks: { bundlerTimings: false },
    preserveEntrySignatures: 'allow-extension',
    output: {
      dir: 'dist',
      format,
      entryFileNames: `${entry}.${extension}`,
      chunkFileNames: `chunks/${name}/[name]-[hash].${extension}`,
      dynamicImportInCjs: false,
      strict: true,
      // Minified code leaves less to parse at each start. Names stay, so that a stack trace can still be read.
      // A single character outside ASCII would make a whole file slower to read, and twice its size in memory.
      minify: { mangle: false, codegen: { asciiOnly: true } },
      comments: false,
      codeSplitting: name !== 'preload' && { groups: [{ name: 'start', tags: ['$initial'] }] },
    },
  });
  return output.flatMap((chunk) => chunk.moduleIds ?? []);
}

export async function bundleNode() {
  rmSync(inRoot('dist/chunks'), { recursive: true, force: true });
  const files = await Promise.all(BUNDLES.map(bundle));
  writeFileSync(inRoot('dist/licences.md'), licencesOf(files.flat()));
  copyFileSync(inRoot('scripts/cli-start.cjs'), inRoot('dist/cli.cjs'));
  chmodSync(inRoot('dist/cli.cjs'), 0o755);
}
