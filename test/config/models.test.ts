import { config, each, invalid, testCases } from '../support/resolution.ts';
import { GLOBAL } from '../support/samples.ts';
import { markdown } from '../support/world.ts';

const presets = (all) => ({ [`${GLOBAL}/models.json`]: JSON.stringify({ presets: all }, null, 1) });
const withParameters = (parameters) => presets({ p: { provider: 'openai', model: 'm', parameters } });
const main = (provider, ...more) =>
  config(
    '[agent]',
    `provider = "${provider}"`,
    'model = "m"',
    'api_key = "${MAIN_KEY}"',
    'parameters = { base_url = "https://main.example/v1", top_p = 1 }',
    ...more,
  );
const underProfile = (provider, text, model) => ({
  files: { ...main(provider), 'app/profiles/p.toml': `[agent]\n${text}` },
  flags: { profile: 'p' },
  manifest: { model },
});
const KEPT = { credential: '${MAIN_KEY}' };

testCases({
  ...each(
    "a preset's parameter that a run would refuse",
    [
      { temperature: 'n/a' },
      { Top_P: [1] },
      { temperature: '' },
      { max_tokens: 0 },
      { maxOutputTokens: 1.5 },
      { seed: 0.5 },
      { stop: [1] },
      { reasoning_effort: 'extreme' },
      { context_window: '8k' },
      { api: 'completions' },
    ],
    (parameters) => ({
      files: withParameters(parameters),
      ...invalid('invalid_value'),
      at: 'models.json:7',
      says: [`"${Object.keys(parameters)[0]}" must be`],
    }),
  ),
  'a parameter outside "parameters" is not passed over in silence': {
    files: presets({ p: { provider: 'openai', model: 'm', temperature: 'n/a', max_tokens: 9, colour: 'red' } }),
    problems: ['warning invalid_value', 'warning unknown_field'],
    says: ['"temperature" must be a number', 'move it into "parameters"'],
  },
  "right values, a number in quotes and a provider's own option pass": {
    files: withParameters({ temperature: '0.2', max_tokens: 9, stop: 'x', reasoning_effort: 'low', user: {} }),
    status: 'effective',
  },
  'a wrong parameter in the configuration, for the agent and for a delegate': {
    files: config('[agent.parameters]', 'temperature = "n/a"', '[[delegates]]', 'id = "d"', 'parameters.seed = true'),
    problems: ['error invalid_value', 'error invalid_value'],
    at: 'config.toml:4',
    says: ['"temperature" must be a number', '"seed" must be a whole number'],
  },

  "a profile of another provider gets neither the main file's key nor its address": underProfile(
    'openai',
    'provider = "anthropic"',
    { provider: 'anthropic', credential: null, baseUrl: null, parameters: { top_p: 1 } },
  ),
  'a profile of the same provider, in any spelling, keeps them': underProfile('google', 'provider = "Gemini"', {
    ...KEPT,
    baseUrl: 'https://main.example/v1',
  }),
  "a profile's own proxy for the provider keeps the key": underProfile(
    'openai',
    'parameters.base_url = "https://proxy.example"',
    KEPT,
  ),
  'a profile of another OpenAI-compatible host does not get the key': underProfile(
    'openai-compatible',
    'parameters.base_url = "https://other.example/v1"',
    { credential: null, baseUrl: 'https://other.example/v1' },
  ),
  'nor does a preset of one': {
    files: {
      ...main('openai-compatible'),
      ...presets({ p: { provider: 'openai-compatible', model: 'm', baseUrl: 'https://other.example/v1' } }),
    },
    flags: { preset: 'p' },
    manifest: { model: { credential: null, baseUrl: 'https://other.example/v1' } },
  },

  'a selected preset whose layer is off is not said to be missing': {
    files: { ...config('global_enabled = false', 'selected_model_preset = "p"'), ...withParameters({}) },
    problems: ['error preset_rejected'],
    says: ['the global layer is off'],
    hides: ['does not exist'],
  },
  'an agent whose preset is disabled is said not to run': {
    files: {
      ...presets({ p: { provider: 'openai', model: 'm', enabled: false } }),
      [`${GLOBAL}/agents/a/agent.md`]: markdown('description: A\nmodel: p', 'Work.'),
    },
    problems: ['warning unresolved_reference'],
    says: ['which is disabled, so the agent cannot run'],
  },
});
