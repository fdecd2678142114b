// Most tools write their transcripts as JSON Lines, and one keeps them in SQLite.
import type { UsageToolId } from '../../../shared/context-words.ts';
import { claudeCodeTranscripts } from './claude-code.ts';
import { codexTranscripts } from './codex.ts';
import { geminiTranscripts } from './gemini.ts';
import { openCodeDatabaseOf, readOpenCodeTables } from './opencode.ts';
import type { TranscriptFormat } from './transcript.ts';

export const TRANSCRIPT_FORMATS: Partial<Record<UsageToolId, TranscriptFormat>> = {
  'claude-code': claudeCodeTranscripts,
  codex: codexTranscripts,
  gemini: geminiTranscripts,
};

export const SESSION_DATABASES = { opencode: { fileOf: openCodeDatabaseOf, read: readOpenCodeTables } };
