// The loaders are listed apart from `registry.ts`, because they load parsers and that table must load none.
import type { LoadingToolId } from '../../../shared/loading.ts';
import { claudeCodeLoader } from './claude-code/index.ts';
import { codexLoader } from './codex/index.ts';
import { cursorLoader } from './cursor/index.ts';
import { geminiLoader } from './gemini/index.ts';
import type { Loader } from './loader.ts';
import { opencodeLoader } from './opencode/index.ts';
import { vscodeLoader } from './vscode/index.ts';

export const LOADERS: Record<LoadingToolId, Loader> = {
  'claude-code': claudeCodeLoader,
  codex: codexLoader,
  gemini: geminiLoader,
  opencode: opencodeLoader,
  cursor: cursorLoader,
  vscode: vscodeLoader,
};
