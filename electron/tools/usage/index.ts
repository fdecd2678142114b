// These tools write their transcripts as JSON Lines.
import type { UsageToolId } from '../../../shared/context-words.ts';
import { claudeCodeTranscripts } from './claude-code.ts';
import { codexTranscripts } from './codex.ts';
import { geminiTranscripts } from './gemini.ts';
import type { TranscriptFormat } from './transcript.ts';

export const TRANSCRIPT_FORMATS: Partial<Record<UsageToolId, TranscriptFormat>> = {
  'claude-code': claudeCodeTranscripts,
  codex: codexTranscripts,
  gemini: geminiTranscripts,
};
