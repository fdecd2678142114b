export interface Provider {
  label: string;
  /** The address is null when the user has to name one. */
  baseUrl: string | null;
  /** This variable usually holds the provider's key. It is null when no key is needed. */
  keyVariable: string | null;
  /** These variables are tried next, in order. */
  otherKeyVariables?: string[];
  /** A one-click set-up starts with this model. It is null when only the user can know. */
  suggestedModel: string | null;
}

function provider(label: string, baseUrl: string | null, keyVariable?: string, suggestedModel?: string): Provider {
  return { label, baseUrl, keyVariable: keyVariable ?? null, suggestedModel: suggestedModel ?? null };
}

export const PROVIDERS = {
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    suggestedModel: 'claude-sonnet-5',
  },
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    suggestedModel: 'gpt-5.5',
  },
  google: {
    label: 'Google',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariable: 'GEMINI_API_KEY',
    otherKeyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    suggestedModel: 'gemini-flash-latest',
  },
  'openai-compatible': provider('OpenAI-compatible', null),
  ollama: provider('Ollama', 'http://127.0.0.1:11434/v1'),
  lmstudio: provider('LM Studio', 'http://127.0.0.1:1234/v1'),
  openrouter: provider('OpenRouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY', 'openrouter/auto'),
  groq: provider('Groq', 'https://api.groq.com/openai/v1', 'GROQ_API_KEY', 'openai/gpt-oss-120b'),
  mistral: provider('Mistral', 'https://api.mistral.ai/v1', 'MISTRAL_API_KEY', 'mistral-large-latest'),
  deepseek: provider('DeepSeek', 'https://api.deepseek.com/v1', 'DEEPSEEK_API_KEY', 'deepseek-flash'),
  xai: provider('xAI', 'https://api.x.ai/v1', 'XAI_API_KEY', 'grok-latest'),
  cerebras: provider('Cerebras', 'https://api.cerebras.ai/v1', 'CEREBRAS_API_KEY', 'gpt-oss-120b'),
} satisfies Record<string, Provider>;

export type ProviderId = keyof typeof PROVIDERS;
export const PROVIDER_IDS = Object.keys(PROVIDERS) as ProviderId[];

export function isProviderId(name: string): name is ProviderId {
  return Object.hasOwn(PROVIDERS, name);
}

/** A provider's name has one spelling. A name that Dotdeck lacks comes back in lower case. */
export function providerName(written: string): string {
  const name = written.trim().toLowerCase();
  const letters = (text: string) => text.replace(/[-_ ]/g, '');
  return name === 'gemini' ? 'google' : (PROVIDER_IDS.find((id) => letters(id) === letters(name)) ?? name);
}

export function keyVariablesOf({ keyVariable, otherKeyVariables = [] }: Provider): string[] {
  return keyVariable ? [keyVariable, ...otherKeyVariables] : [];
}
