// This file knows how each tool refers to variables, and which it sets itself or takes from a file.
import path from 'node:path';
import type { LoadingToolId } from '../../../shared/loading.ts';
import type { Variables } from '../../fs/paths.ts';
import { asDotenv } from '../audit/dotenv.ts';
import { codexHomeOf } from '../codex.ts';
import { Context } from '../load/claude-code/context.ts';
import { managedFolder } from '../load/claude-code/places.ts';
import type { SettingsFile } from '../load/documents.ts';
import type { Files } from '../load/files.ts';
import { findSettings, Settings, withEnvFile } from '../load/gemini/settings.ts';
import type { Start } from '../load/loader.ts';
import { PLUGIN_ROOTS } from '../load/started-server.ts';
import { type Launch, UNKNOWN, unknownVariables, variablesAt } from './launch.ts';

export interface ToolVariables extends Pick<Launch, 'references' | 'provided' | 'defaults' | 'late' | 'keepsTilde'> {
  /** A hook gets these as well. */
  forHooks?: Variables;
  /** So do a plugin's servers and hooks. */
  forPlugins?: Variables;
}

/** A name in braces that is no variable's, such as `input:token` or `user_config.key`, is filled in by the tool. */
const BRACES = /\$\{([^{}$]{1,200}?)(?::-([^{}]{0,4096}))?\}/g;
const EDITOR = /\$\{(?:env:)?([^{}$]{1,200}?)(?::-([^{}]{0,4096}))?\}/g;
/** A `$` within a word is more often part of a password than a reference, and Gemini CLI leaves an unset one as it is. */
const GEMINI = /\$\{([^{}$]{1,200}?)(?::-([^{}]{0,4096}))?\}|(?<!\w)\$([A-Z][A-Z\d_]{0,200})\b/g;
const OPENCODE = /\{(?:env:|(?=file:))([^{}]{1,4096})\}/g;

export const inCodexHome = ({ home, env }: Start, file: string) =>
  path.join(
    codexHomeOf((name) => path.join(home, name), env),
    file,
  );

export const geminiSettingsOf = (files: Files, start: Start) => new Settings(findSettings(files, start), start.env);
export const claudeContextOf = (files: Files, start: Start) => new Context(files, start, managedFolder(start.platform));

const SEPARATORS = { '/': path.sep, pathSeparator: path.sep };

const editor = ({ cwd, home }: Start): ToolVariables => ({
  references: EDITOR,
  provided: {
    ...SEPARATORS,
    ...{ workspaceFolder: cwd, workspaceRoot: cwd, workspaceFolderBasename: path.basename(cwd), userHome: home },
    ...unknownVariables('cwd execPath file fileDirname fileWorkspaceFolder relativeFile'),
  },
});

export const VARIABLES: Record<LoadingToolId, (files: Files, start: Start) => ToolVariables> = {
  'claude-code'(files, start) {
    const { state, settings } = claudeContextOf(files, start);
    const envOf = (sources: readonly (SettingsFile | undefined)[]): Variables =>
      Object.assign({}, ...sources.map((file) => variablesAt(file?.data, 'env')));
    const own = settings.filter(({ scope }) => scope === 'user' || scope === 'managed');
    return {
      references: BRACES,
      keepsTilde: true,
      provided: envOf([state, ...own]),
      late: { ...envOf([state, ...settings]), CLAUDE_PROJECT_DIR: start.cwd },
      forHooks: unknownVariables(
        'CLAUDECODE CLAUDE_ENV_FILE CLAUDE_EFFORT CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_REMOTE CLAUDE_CODE_SESSION_ID CLAUDE_PID',
      ),
    };
  },
  codex(files, start) {
    const file = inCodexHome(start, '.env');
    const added = (files.isFile(file) && files.parse(file, asDotenv).value) || [];
    return { keepsTilde: true, provided: Object.fromEntries(added.map(({ name, value }) => [name, value])) };
  },
  gemini(files, start) {
    const { cwd } = start;
    return {
      references: GEMINI,
      keepsTilde: true,
      provided: { ...SEPARATORS, GEMINI_CLI: UNKNOWN },
      forPlugins: { workspacePath: cwd },
      defaults: withEnvFile(geminiSettingsOf(files, start), files, start).env,
      forHooks: {
        ...{ GEMINI_PROJECT_DIR: cwd, GEMINI_CWD: cwd, CLAUDE_PROJECT_DIR: cwd },
        ...unknownVariables('GEMINI_PLANS_DIR GEMINI_SESSION_ID'),
      },
    };
  },
  opencode: () => ({ references: OPENCODE, keepsTilde: true }),
  cursor: (_, start) => ({
    ...editor(start),
    forHooks: {
      ...{ CURSOR_PROJECT_DIR: start.cwd, CLAUDE_PROJECT_DIR: start.cwd },
      ...unknownVariables('CURSOR_VERSION CURSOR_USER_EMAIL CURSOR_TRANSCRIPT_PATH CURSOR_CODE_REMOTE'),
    },
  }),
  vscode: (_, start) => editor(start),
};

/** A plugin is read late, when the tool has all its variables. */
export function pluginVariables(folder: string, { late, forPlugins }: ToolVariables): Variables {
  const pairs = PLUGIN_ROOTS.flatMap((name) => [
    [name.replace(/ROOT$/, 'DATA'), UNKNOWN],
    [name, folder],
  ]);
  return { ...late, ...forPlugins, ...Object.fromEntries(pairs) };
}

/** A variable of such a name is meant to come from a tool, so exporting it would mend nothing. */
export const isToolsVariable = (name: string) =>
  /^((CLAUDE|GEMINI|CURSOR|CODEX)_PROJECT_DIR|(\w+_)?PLUGIN_(ROOT|DATA)|(CLAUDE_)?TOOL_(INPUT|OUTPUT|NAME|RESULT)\w*|CLAUDE_FILE_PATHS?|workspace(Folder|Path)|extensionPath)$/.test(
    name,
  );
