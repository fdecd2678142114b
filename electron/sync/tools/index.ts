import type { OtherToolId } from '../../../shared/other-tools.ts';
import type { Adapter } from '../adapter.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { vscode } from './vscode.ts';

export const ADAPTERS: Record<OtherToolId, Adapter> = {
  'claude-code': claudeCode,
  codex,
  cursor,
  gemini,
  vscode,
  opencode,
  'claude-desktop': claudeDesktop,
};
