import type { AuditedToolId } from '../../../shared/audit-words.ts';
import { claudeCodeFinder } from './claude-code/index.ts';
import { codexFinder } from './codex/index.ts';
import { copilotFinder } from './copilot.ts';
import { cursorFinder } from './cursor.ts';
import { geminiFinder } from './gemini/index.ts';
import { opencodeFinder } from './opencode/index.ts';
import type { Finder } from './search.ts';
import { vscodeFinder } from './vscode.ts';

export const FINDERS: Record<AuditedToolId, Finder> = {
  'claude-code': claudeCodeFinder,
  codex: codexFinder,
  gemini: geminiFinder,
  opencode: opencodeFinder,
  cursor: cursorFinder,
  vscode: vscodeFinder,
  copilot: copilotFinder,
};
