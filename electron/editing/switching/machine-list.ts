// Where no file of `.agents` can hold a switch, the configuration's `disabled` list does, for Dotdeck on this machine.
import { explainMachineSwitch } from '../../../shared/explain.ts';
import { parseConfig } from '../../config/parse.ts';
import { workspaceKeys } from '../../config/protocol-settings.ts';
import {
  isForWorkspace,
  matchesId,
  parsePattern,
  type SwitchPattern,
  textOfPattern,
} from '../../config/switch-patterns.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { readToml } from '../../formats/toml.ts';
import { setTomlValue } from '../../formats/toml-edit.ts';
import { valueAt } from '../../tools/formats/keys.ts';
import { shownPath } from '../../tools/load/folders.ts';
import type { EntryEditor } from '../entries/entry-editor.ts';
import { FIRST_FILE } from '../settings/settings.ts';
import { adviceFor, type SwitchContext } from './context.ts';

type Listed = SwitchContext['resolution']['config']['disabled'][number];

const listIn = (text: string, at: string[]) => (valueAt(readToml(text), at) as string[] | undefined) ?? [];

/** Each name comes with the sentence that says why it is listed there. */
export function addToMachineList(
  editor: EntryEditor,
  context: SwitchContext,
  items: ReadonlyMap<string, string>,
): void {
  const { file, workspace, userHome } = context.resolution.config;
  const { isGlobal, report, inspection } = context;
  if (items.size === 0) return;
  report.attempt([...items.keys()], () => {
    const saved = editor.builder.readText(file);
    const text = toPlainText(saved ?? FIRST_FILE);
    const key = workspaceKeys(parseConfig(file, text), workspace, userHome).at(-1) ?? workspace;
    const at = isGlobal || key === null ? ['disabled'] : ['workspaces', key, 'disabled'];
    editor.change(file, () => setTomlValue(text, at, [...new Set([...listIn(text, at), ...items.keys()])]));
    const where = `${isGlobal ? '' : ' for this workspace'} in ${shownPath(file, inspection.start)}`;
    for (const [name, why] of items) report.note(name, `${why} Dotdeck's own switch is set${where}.`);
  });
}

const covers = (target: SwitchPattern, listed: SwitchPattern) =>
  target.kind === listed.kind && matchesId(target, listed.id);

/** The result holds the items that these targets would take off the lists of the order's scope. */
export function listedAs(targets: readonly SwitchPattern[], { resolution, isGlobal }: SwitchContext): Listed[] {
  return resolution.config.disabled.filter(
    (listed) => isForWorkspace(listed) !== isGlobal && targets.some((target) => covers(target, listed)),
  );
}

export function removeFromMachineLists(
  editor: EntryEditor,
  { report, isGlobal }: SwitchContext,
  items: readonly Listed[],
): void {
  for (const item of isGlobal ? items : [])
    report.note(textOfPattern(item), 'If an export switched it off in a workspace, the next export there lifts that.');
  for (const same of Map.groupBy(items, ({ source, at }) => JSON.stringify([source.path, at])).values()) {
    const names = same.map(textOfPattern);
    const [file = '', at = []] = [same[0]?.source.path, same[0]?.at.map(String)];
    const stays = (written: string) => {
      const pattern = parsePattern(written);
      return typeof pattern === 'string' || !names.includes(textOfPattern(pattern));
    };
    report.attempt(names, () =>
      editor.change(file, (text) => {
        const kept = listIn(text, at).filter(stays);
        return setTomlValue(text, at, kept.length > 0 ? kept : null);
      }),
    );
  }
}

/** The sentences say why an item still holds, and what would lift it. */
export function whyStillListed(listed: Listed, context: SwitchContext): string {
  const isEverywhere = !isForWorkspace(listed);
  const isInScope = isEverywhere === context.isGlobal;
  const cause = isInScope
    ? 'That item names more than this.'
    : `That list is for ${isEverywhere ? 'every' : 'this'} workspace.`;
  // The window takes no glob.
  const other =
    context.isInWindow && isInScope ? '' : `, or ${adviceFor(context).switch(textOfPattern(listed), isEverywhere)}`;
  return `${explainMachineSwitch(listed.source)} ${cause} Edit it${other || '.'}`;
}
