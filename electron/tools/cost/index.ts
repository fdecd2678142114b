// This table says what text each tool sends for the user's entries.
import type { LoadingToolId } from '../../../shared/loading.ts';
import { claudeCodeSender } from './claude-code.ts';
import { codexSender } from './codex.ts';
import { editorSender } from './editors.ts';
import { geminiSender } from './gemini.ts';
import { opencodeSender } from './opencode.ts';
import { sentBy } from './sender.ts';
import type { SentBy } from './sent.ts';

export const SENT_BY: Record<LoadingToolId, SentBy> = {
  'claude-code': sentBy(claudeCodeSender),
  codex: sentBy(codexSender),
  gemini: sentBy(geminiSender),
  opencode: sentBy(opencodeSender),
  cursor: sentBy(editorSender('cursor')),
  vscode: sentBy(editorSender('vscode')),
};
