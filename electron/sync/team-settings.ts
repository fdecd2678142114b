// These functions look up and edit the tools and differences in `.agents/dotdeck.toml`.
import type { OtherToolId } from '../../shared/other-tools.ts';
import { normalizeId } from '../formats/names.ts';
import { setTomlValue } from '../formats/toml-edit.ts';
import type { Difference, TeamSettings } from '../inspection/team-settings.ts';
import { type EntryRef, keyOf } from './entries.ts';

const NEW_FILE = `# "dotdeck export" keeps these tools in step with .agents. Commit this file.\ntools = []\n`;

/** `instructions` alone names the instructions, as on the command line. */
export function findDifference({ differences }: TeamSettings, tool: OtherToolId, ref: EntryRef) {
  const names = ref.kind === ref.id ? [keyOf(ref), ref.kind] : [keyOf(ref)];
  return differences.find((each) => each.tool === tool && names.includes(normalizeId(each.entry)));
}

export const withTools = (text: string, tools: OtherToolId[]) => setTomlValue(text || NEW_FILE, ['tools'], tools);

/** A null reason removes the difference. */
export function withDifference(text: string, { tool, entry }: Omit<Difference, 'reason'>, reason: string | null) {
  return setTomlValue(text, ['differences', tool, entry], reason);
}
