// This file fills in a launch's variables as its tool would, and checks all that it needs.
import type { Variables } from '../fs/paths.ts';
import { type Launch, UNKNOWN } from '../tools/launches/launch.ts';
import { isToolsVariable } from '../tools/launches/variables.ts';
import { callOf, whatRuns } from '../trust/audit/commands/programs.ts';
import { checkCommand } from './arguments.ts';
import { literal, Needs, type Scope, type Surroundings, type Word } from './needs.ts';
import { checkLine } from './shell-line.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

const ownValue = (variables: Variables | undefined, name: string) =>
  variables && Object.hasOwn(variables, name) ? variables[name] : undefined;

/** `inherited` gives the variables with which the tool itself runs. */
export function checkLaunch(launch: Launch, inherited: Scope['get'], around: Surroundings): Needs {
  const { run, references, passes, keepsTilde, env = {} } = launch;
  const needs = new Needs(around);
  const ofTool = (name: string) =>
    ownValue(launch.provided, name) ?? inherited(name) ?? (ownValue(launch.defaults, name) || undefined);
  // The other tools leave a reference that they cannot fill in, and a program such as `mcp-remote` then does it.
  const isLeftToProgram = (name: string) =>
    launch.tool !== 'dotdeck' && launch.tool !== 'opencode' && Object.hasOwn(env, name);

  /** A text `isAlone` if nothing else is checked of it, which would say itself what is not known. */
  function fill(written: string, { isAlone = false, isExcused = (_name: string): boolean => false } = {}): Word {
    const filled = (_: string, first: string | undefined, fallback: unknown, other: unknown) => {
      const name = first ?? String(other);
      const value = ofTool(name);
      if (typeof fallback === 'string') return value || fallback;
      if (value !== undefined) return value;
      const late = isToolsVariable(name) ? undefined : ownValue(launch.late, name);
      if (late !== undefined) {
        if (!isExcused(name))
          needs.doubt(literal(name), "is set by the project's settings alone, which may come too late");
        return late;
      }
      if (!VARIABLE_NAME.test(name)) {
        if (isAlone && !name.startsWith('file:'))
          needs.doubt({ written: `\${${name}}`, value: UNKNOWN }, 'is filled in by the tool');
      } else if (!isExcused(name)) needs.variable(name);
      return UNKNOWN;
    };
    return { written, value: references ? written.replace(references, filled) : written };
  }

  const own = Object.fromEntries(
    Object.entries(env).map(([name, text]) => [name, fill(text, { isAlone: true }).value]),
  );
  const passed = (name: string) => (!passes || passes.names.includes(name) ? ofTool(name) : undefined);
  const get = (name: string) =>
    ownValue(own, name) ??
    ownValue(launch.late, name) ??
    passed(name) ??
    (launch.hasMoreVariables ? UNKNOWN : undefined);
  const outer = { cwd: launch.folder, get };
  for (const text of launch.texts ?? []) fill(text, { isAlone: true });
  for (const name of launch.names ?? []) if (passed(name) === undefined) needs.variable(name);
  for (const file of launch.files ?? []) needs.path(fill(file), outer);
  if (run === undefined) return needs;

  const cwd = launch.cwd ? needs.path({ ...fill(launch.cwd), keepsTilde }, outer, 'folder') : launch.folder;
  const scope = { cwd: cwd ?? UNKNOWN, get };
  if (typeof run === 'string') checkLine(needs, run, scope);
  else {
    const runs = whatRuns(callOf(run));
    // A variable in the code of `sh -c` may be that code's own.
    const isCode = (text: string) => launch.tool !== 'dotdeck' && runs && 'code' in runs && runs.code === text;
    const words = run.map((text, at) => ({
      ...fill(text, { isExcused: (name) => Boolean(isCode(text)) || (at > 0 && isLeftToProgram(name)) }),
      keepsTilde,
    }));
    checkCommand(needs, words, scope, (line, within) => checkLine(needs, line, within));
  }
  return needs;
}
