#!/usr/bin/env node
// The build copies this file to dist/cli.cjs. It runs the command's chunks from the bytecode that the build left beside
// them, since compiling them takes longer than most commands' work. Another version of V8 finds no bytecode, and one
// that is run with other flags refuses it. Both compile the source.
const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const bytecodeFileOf = (file) => `${file}.${process.versions.v8}.bin`;

function compile(filename, cachedData) {
  const source = readFileSync(filename, 'utf8');
  return new Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, { filename, cachedData });
}

const modules = new Map();

function load(folder, name) {
  if (!modules.has(name)) {
    const [file, module] = [path.join(folder, name), { exports: {} }];
    modules.set(name, module);
    const bytecode = bytecodeFileOf(file);
    const run = compile(file, existsSync(bytecode) ? readFileSync(bytecode) : undefined).runInThisContext();
    run(
      module.exports,
      (other) => (other.startsWith('./') ? load(folder, other) : require(other)),
      module,
      file,
      folder,
    );
  }
  return modules.get(name).exports;
}

module.exports = { bytecodeFileOf, compile };
if (require.main === module) load(path.join(__dirname, 'chunks', 'cli'), './main.cjs');
