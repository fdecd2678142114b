import * as z from 'zod';
import { diagnosticSchema, sourceSchema } from './diagnostics.ts';
import { LAYERS, STATUSES } from './vocabulary.ts';

const optionalText = z.string().nullable();
const textMap = z.record(z.string(), z.string());
const parameters = z.record(z.string(), z.unknown());
/** Null when not restricted; an empty list allows none. */
const allowList = z.array(z.string()).nullable();

/** A five-field cron expression, or times of day. Both are in the task's time zone. */
export const scheduleSchema = z.union([
  z.string(),
  z.object({ type: z.literal('daily'), times: z.array(z.string()) }),
  z.object({ type: z.literal('weekly'), times: z.array(z.string()), daysOfWeek: z.array(z.number()) }),
]);
export type Schedule = z.infer<typeof scheduleSchema>;

function entryOf<K extends string, Shape extends z.ZodRawShape>(kind: K, fields: Shape) {
  return z.object({
    kind: z.literal(kind),
    id: z.string(),
    /** The ID as it was written. */
    spelling: z.string(),
    /** Unique in a manifest, and stable while the entry stays in its file. */
    key: z.string(),
    status: z.enum(STATUSES),
    /** The key of the entry that replaces this one. */
    shadowedBy: optionalText,
    source: sourceSchema,
    fields: z.object(fields),
    /** Front matter keys that Dotdeck has no use for. */
    extra: parameters.optional(),
  });
}

/** How Dotdeck identifies itself to an HTTP server's authorization server. */
const oauthSettingsSchema = z
  .object({
    clientId: z.string(),
    clientSecret: z.string(),
    privateKey: z.string(),
    privateKeyFile: z.string(),
    signingAlgorithm: z.string(),
    /** Absent for a sign-in in the browser. */
    grantType: z.literal('client_credentials'),
    /** With spaces between the scopes. */
    scope: z.string(),
    issuer: z.string(),
    redirectUri: z.string(),
  })
  .partial();
export type OAuthSettings = z.infer<typeof oauthSettingsSchema>;

export const entrySchema = z.discriminatedUnion('kind', [
  entryOf('system-prompt', { body: z.string() }),
  entryOf('instructions', { body: z.string() }),
  entryOf('repo-instructions', { body: z.string() }),
  entryOf('skill', { name: z.string(), description: z.string(), disableModelInvocation: z.boolean() }),
  entryOf('mcp-server', {
    /** `stdio` or `streamable-http`; as written when unsupported. */
    transport: optionalText,
    command: optionalText,
    args: z.array(z.string()),
    env: textMap,
    cwd: optionalText,
    url: optionalText,
    headers: textMap,
    oauth: oauthSettingsSchema.optional(),
    timeout: z.number().nullable(),
    /** Absent where `timeout` limits the start too. */
    startupTimeout: z.number().optional(),
    /** Absent when every tool is offered; an empty list offers none. */
    enabledTools: z.array(z.string()).optional(),
    disabledTools: z.array(z.string()).optional(),
    description: optionalText,
    variables: z.array(z.string()),
  }),
  entryOf('model-preset', {
    provider: optionalText,
    model: optionalText,
    baseUrl: optionalText,
    credential: optionalText,
    parameters,
  }),
  entryOf('agent', {
    name: z.string(),
    displayName: z.string().optional(),
    description: z.string(),
    capabilities: z.array(z.string()),
    role: z.string(),
    connection: z.string(),
    /** A preset's ID; null for the parent's model. */
    modelPreset: optionalText,
    tools: allowList,
    /** The allow list that other tools' keys give. A tool must be in both. */
    allowedTools: z.array(z.string()).optional(),
    disallowedTools: z.array(z.string()).optional(),
    readOnly: z.boolean().optional(),
    mcpServers: allowList,
    skills: allowList,
    toolConfig: z.object({
      enabledServers: allowList,
      disabledServers: z.array(z.string()),
      disabledTools: z.array(z.string()),
      enabledBuiltinTools: allowList,
      enabledRuntimeTools: allowList,
      allServersDisabledByDefault: z.boolean(),
    }),
    prompt: z.string(),
  }),
  entryOf('task', {
    name: z.string(),
    /** Null when `schedule` is set, which wins. */
    intervalMinutes: z.number().nullable(),
    schedule: scheduleSchema.nullable(),
    /** An IANA name. Absent for the machine's own zone. */
    timezone: z.string().optional(),
    runOnStartup: z.boolean(),
    profileId: optionalText,
    timeoutMinutes: z.number(),
    prompt: z.string(),
    fingerprint: optionalText,
  }),
  entryOf('memory', {
    text: z.string(),
    summary: z.string(),
    /** A note's own `summary`, where its title takes that place. */
    description: z.string().optional(),
    topics: z.array(z.string()),
    importance: z.number(),
  }),
]);
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<K extends Entry['kind']> = Extract<Entry, { kind: K }>;
export type FieldsOf<K extends Entry['kind']> = EntryOf<K>['fields'];

export const modelSchema = z.object({
  provider: z.string(),
  model: z.string(),
  parameters,
  baseUrl: optionalText,
  credential: optionalText,
  /** The ID of the preset laid over the explicit model. */
  preset: optionalText,
  /** Where each value was set, by `provider`, `model`, `baseUrl`, `credential` or `parameters.<name>`. */
  origins: z.record(z.string(), sourceSchema),
});
export type Model = z.infer<typeof modelSchema>;

export const promptPartSchema = z.object({
  kind: z.enum(['system', 'system-prompt', 'instructions', 'repo-instructions']),
  source: sourceSchema,
  text: z.string(),
});
export type PromptPart = z.infer<typeof promptPartSchema>;

export const rootSchema = z.object({
  layer: z.enum(LAYERS),
  /** The configuration file, or a `.agents` folder. */
  path: z.string(),
  /** `same-as-global`: the workspace's folder is the global one, which is read once. */
  state: z.enum(['read', 'missing', 'off', 'refused', 'same-as-global']),
});
export type Root = z.infer<typeof rootSchema>;

export const manifestSchema = z.object({
  version: z.literal(1),
  /** The workspace's real path. */
  workspace: optionalText,
  protocolEnabled: z.boolean(),
  roots: z.array(rootSchema),
  entries: z.array(entrySchema),
  prompt: z.string(),
  model: modelSchema.nullable(),
  delegation: z.boolean(),
  delegates: z.array(z.string()),
  diagnostics: z.array(diagnosticSchema),
});
export type Manifest = z.infer<typeof manifestSchema>;
