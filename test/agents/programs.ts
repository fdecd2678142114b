// Each program is pointed at the mock from outside the layout where it can be, so that the tool reads the same files as Dotdeck did.
import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import type { AgentId, Program } from './agent.ts';

const KEY = 'dummy-key';
const PLATFORM = `${process.platform}-${process.arch}`;

export const PROGRAMS: Record<AgentId, Program> = {
  'claude-code': {
    package: '@anthropic-ai/claude-code',
    folder: 'claude',
    program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
    connect: (url) => ({
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    }),
    turn: (prompt) => ['--print', prompt],
    read: (file) => ({ name: 'Read', input: { file_path: file } }),
  },
  codex: {
    package: '@openai/codex',
    folder: 'codex',
    program: '@openai/codex/bin/codex.js',
    connect: (url) => ({
      env: { MOCK_KEY: KEY },
      args: [
        'model_provider="mock"',
        `model_providers.mock={name="Mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
        `chatgpt_base_url="${url}"`,
        'check_for_update_on_startup=false',
        'analytics.enabled=false',
      ].flatMap((setting) => ['--config', setting]),
    }),
    turn: (prompt) => ['exec', '--skip-git-repo-check', '--json', prompt],
    read: (file) => ({ name: 'exec_command', input: { cmd: `cat '${file}'` } }),
  },
  gemini: {
    package: '@google/gemini-cli',
    folder: 'gemini',
    program: '@google/gemini-cli/bundle/gemini.js',
    connect(url, world, env) {
      // Only a settings file can choose the key, and Gemini CLI reads no system file from a scratch folder.
      const file = path.join(env.GEMINI_CLI_HOME ?? world.home, '.gemini/settings.json');
      const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '{}';
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(
        file,
        applyEdits(text, modify(text, ['security', 'auth', 'selectedType'], 'gemini-api-key', {})),
      );
      return { env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-pro' } };
    },
    turn: (prompt) => ['--prompt', prompt],
    read: (file) => ({ name: 'read_file', input: { file_path: file } }),
  },
  opencode: {
    package: 'opencode-ai',
    folder: 'opencode',
    program: `opencode-${PLATFORM}/bin/opencode`,
    connect(url) {
      const options = { baseURL: `${url}/v1`, apiKey: KEY };
      const provider = { mock: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } };
      return {
        env: {
          OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider, model: 'mock/model', enabled_providers: ['mock'] }),
          OPENCODE_DISABLE_AUTOUPDATE: '1',
          OPENCODE_DISABLE_MODELS_FETCH: '1',
          OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
          // OpenCode would otherwise wait for the network, to install its plugin package in every folder of settings.
          npm_config_offline: 'true',
        },
      };
    },
    turn: (prompt) => ['run', ...(prompt.startsWith('/') ? ['--command', ...prompt.slice(1).split(' ')] : [prompt])],
    read: (file) => ({ name: 'read', input: { filePath: file } }),
  },
};
