// `npm start` runs this after Electron has failed. It says what to do if Electron's sandbox is the cause.
import { spawnSync } from 'node:child_process';
import { explainSandboxFailure, readSandboxFacts } from '../electron/cli/sandbox-failure.ts';
import { say } from './setup/process.mjs';

const [electron, ...flags] = process.argv.slice(2);
// The app's own output went to the terminal. The sandbox starts before the version is printed, and so fails again.
const { stderr } = spawnSync(electron, [...flags, '--version'], { encoding: 'utf8', timeout: 10_000 });
const explanation = explainSandboxFailure(stderr ?? '', () => readSandboxFacts(electron));
if (explanation) say(explanation);
