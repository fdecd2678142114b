import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { CLI } from '../support/world.ts';

const run = (...args: string[]) => spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout.trim();

test('the command takes the bytecode of its build, and runs from its source where V8 refuses that', () => {
  const main = JSON.stringify(path.join(CLI, '../chunks/cli/main.cjs'));
  const isRefused = `const { compile, bytecodeFileOf } = require(${JSON.stringify(CLI)});
    compile(${main}, fs.readFileSync(bytecodeFileOf(${main}))).cachedDataRejected`;
  expect(run('-p', isRefused)).toBe('false');
  expect(run('--no-lazy', '-p', isRefused)).toBe('true');
  expect(run('--no-lazy', CLI, '--version')).toBe(manifest.version);
});
