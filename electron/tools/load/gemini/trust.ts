// Gemini CLI trusts a folder by a variable, else by a setting, else by the longest rule that the user has recorded.
import path from 'node:path';
import type { FolderTrust } from '../../../../shared/inspection.ts';
import { isInside } from '../../../fs/confinement.ts';
import { refusal } from '../documents.ts';
import { ASSUMED_TRUST } from '../entries.ts';
import type { Failure, Files } from '../files.ts';
import { shownPath } from '../folders.ts';
import type { Start } from '../loader.ts';
import { pairsAt } from '../values.ts';
import { asSettings } from './json.ts';
import { homeOf, Settings, type SettingsLayer } from './settings.ts';

export interface Trust extends FolderTrust {
  isTrusted: boolean;
  /** The answer came from this file of recorded trust. */
  record?: { path: string; failure?: Failure };
}

const LEVELS: readonly unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT', 'DO_NOT_TRUST'];
const COST = "It reads nothing of the project's, starts no MCP server, and refuses a headless run.";

function asRules(saved: string): [folder: string, level: unknown][] {
  const file = asSettings(saved);
  const rules = pairsAt(file.data);
  const [faulty] = rules.find(([, level]) => !LEVELS.includes(level)) ?? [];
  if (faulty === undefined) return rules;
  const message = `Each folder needs one of ${LEVELS.join(', ')}.`;
  throw refusal(message, file.lineOf(faulty));
}

function recordedTrust(files: Files, start: Start): Trust {
  const { cwd, env, platform } = start;
  const inHome = path.join(homeOf(start), '.gemini/trustedFolders.json');
  const file = path.resolve(cwd, env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || inHome);
  const unasked = `Gemini CLI has not been told to trust this folder. ${COST}`;
  if (!files.exists(file)) return { isTrusted: false, reason: unasked };
  const { value: rules, failure } = files.parse(file, asRules);
  const [record, shown] = [{ path: file, failure }, shownPath(file, start)];
  if (failure) return { isTrusted: false, reason: `Gemini CLI keeps trust in ${shown}, which cannot be read.`, record };

  const fold = (each: string) => (platform === 'darwin' || platform === 'win32' ? each.toLowerCase() : each);
  const levels = new Map(rules.map(([folder, level]) => [path.resolve(cwd, folder), level]));
  // A rule that trusts a parent competes with the whole length of its own path.
  const [, level] =
    [...levels]
      .filter(([folder, each]) => {
        const covered = files.realPath(each === 'TRUST_PARENT' ? path.dirname(folder) : folder);
        return isInside(fold(cwd), fold(covered));
      })
      .sort(([one], [other]) => other.length - one.length)[0] ?? [];
  if (level === undefined) return { isTrusted: false, reason: unasked, record };
  return level === 'DO_NOT_TRUST'
    ? { isTrusted: false, reason: `${shown} tells Gemini CLI not to trust this folder. ${COST}`, record }
    : { isTrusted: true, reason: `${shown} tells Gemini CLI to trust this folder.`, record };
}

export function findTrust(layers: readonly SettingsLayer[], files: Files, start: Start): Trust {
  const { env } = start;
  const distrustedBy = (name: string) => ({
    isTrusted: false,
    reason: `${name} tells Gemini CLI not to trust this folder. ${COST}`,
  });
  if (start.assumeTrusted) return ASSUMED_TRUST;
  if (env.GEMINI_RESTRICTED_MODE === 'true') return distrustedBy('GEMINI_RESTRICTED_MODE');
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'false') return distrustedBy('GEMINI_CLI_TRUST_WORKSPACE');
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true')
    return { isTrusted: true, reason: 'GEMINI_CLI_TRUST_WORKSPACE tells Gemini CLI to trust this folder.' };
  // A project can switch the check back on, but cannot switch it off.
  const offIn = (some: readonly SettingsLayer[]) => new Settings(some, env).off('security', 'folderTrust', 'enabled');
  const off = offIn(layers) && offIn(layers.filter(({ scope }) => scope !== 'project'));
  if (!off) return recordedTrust(files, start);
  const reason = `security.folderTrust.enabled is off in ${shownPath(off.layer.path, start)}, so Gemini CLI trusts every folder.`;
  return { isTrusted: true, reason };
}
