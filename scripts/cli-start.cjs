#!/usr/bin/env node
// The build copies this file to dist/cli.cjs. Node keeps the code that it compiles from here on, which spares later runs
// that work. Its own folder for this is in a place where another user could put code first, so Dotdeck takes a private one.
const { lstatSync, mkdirSync } = require('node:fs');

try {
  const uid = process.getuid?.() ?? 0;
  const folder = require('node:path').join(require('node:os').tmpdir(), `dotdeck-compile-cache-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid === uid) require('node:module').enableCompileCache(folder);
} catch {
  // With no writable folder, or on a Node that is too old, the command only starts more slowly.
}
require('./chunks/cli/main.cjs');
