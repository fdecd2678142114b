import { CommanderError } from 'commander';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import { ensureSupportedNode } from '../base/node-version.ts';
import { program } from './commands.ts';
import { note } from './terminal.ts';

const EXIT_FAILED = 1;
const EXIT_WRONG_CALL = 2;

// The packaged command sets this variable for itself alone. An Electron program that the agent starts must not inherit
// it.
delete process.env.ELECTRON_RUN_AS_NODE;

// A reader such as `head` may close the pipe early. Exiting there and then would leave processes and writes unfinished,
// so the command goes on to its own end. One that could run for long listens too, and stops.
for (const stream of [process.stdout, process.stderr]) {
  let hasFailed = false;
  stream.on('error', (error) => {
    hasFailed ||= systemCode(error) !== 'EPIPE';
  });
  process.on('exit', () => {
    if (hasFailed) process.exitCode ||= EXIT_FAILED;
  });
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_WRONG_CALL;
  } else {
    note(messageOf(error));
    process.exitCode = error instanceof DotdeckError && error.code === 'config' ? EXIT_WRONG_CALL : EXIT_FAILED;
  }
}

ensureSupportedNode()
  // Left to guess, Commander takes the packaged binary for an Electron app that is given no script.
  .then(() => program.parseAsync(process.argv, { from: 'node' }))
  .catch(fail);
