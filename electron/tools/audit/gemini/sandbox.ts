// These files of a project set up Gemini CLI's sandbox, if one is used.
import path from 'node:path';
import { AT_START, type Description, type Gate, type Place } from '../item.ts';
import type { Search } from '../search.ts';

const FILES: [RegExp, Pick<Description, 'kind' | 'what' | 'condition'>][] = [
  [
    /^sandbox\.bashrc$/i,
    {
      kind: 'settings-command',
      what: 'Runs this script in the sandbox',
      condition: { stage: 'opening', when: 'if the sandbox is a container' },
    },
  ],
  [
    /^sandbox\.Dockerfile$/i,
    {
      kind: 'settings-command',
      what: 'Builds the sandbox from this file',
      condition: { stage: 'inactive', when: 'if BUILD_SANDBOX is set and Gemini CLI runs from its source' },
    },
  ],
  [
    /^sandbox-macos-.*\.sb$/is,
    {
      kind: 'mode',
      what: 'Decides what the sandbox allows',
      condition: { stage: 'opening', when: 'if SEATBELT_PROFILE names it on macOS' },
    },
  ],
];

export function addSandboxFiles(search: Search, place: Place, gate: Gate): void {
  for (const name of search.files.list(path.join(place.folder, '.gemini'))) {
    const [, effect] = FILES.find(([pattern]) => pattern.test(name)) ?? [];
    const text = `.gemini/${name}`;
    const file = effect && search.text(place, text);
    if (!file) continue;
    const commands = /bashrc$/i.test(name) ? [{ run: ['bash', file.path] }] : [];
    const covered = { commands, files: [file.path] };
    search.add(file, { ...effect, ...covered, name, line: 1, text, definition: null, timing: AT_START, gate });
  }
}
