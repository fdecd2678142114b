import * as z from 'zod';
import { sourceSchema } from './diagnostics.ts';
import { modelSchema } from './manifest.ts';
import { elicitationSchema, toolImagesSchema } from './servers.ts';

export const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number() });
export type Usage = z.infer<typeof usageSchema>;

/** A stretch of what a model is told, with the file that it comes from; null for Dotdeck's own words. */
export const tracedTextSchema = z.object({ label: z.string(), source: sourceSchema.nullable(), text: z.string() });
export type TracedText = z.infer<typeof tracedTextSchema>;

/** What a model received for one answer, apart from the messages. */
export const contextSchema = z.object({
  model: modelSchema,
  /** Joined by blank lines, they are the system prompt. */
  parts: z.array(tracedTextSchema),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      inputSchema: z.record(z.string(), z.unknown()),
      source: sourceSchema.nullable(),
    }),
  ),
  /** The entries that the catalogues among the parts list. */
  skills: z.array(z.object({ id: z.string(), source: sourceSchema })),
  delegates: z.array(z.object({ id: z.string(), source: sourceSchema })),
  /** The servers that were in use, and what the user was told of those that were not. The next turn tells what differs. */
  servers: z.array(z.string()).optional(),
  notices: z.array(z.string()).optional(),
});
export type ModelContext = z.infer<typeof contextSchema>;

/** What the user is asked before a tool runs. */
const questionSchema = z.object({
  /** Why it asks whatever was granted. Such a call can only be allowed once, or denied. */
  caution: z.string().nullable(),
  /** The grants that would cover it, narrowest first, as in `shell(git diff *)`. Empty with a caution. */
  grants: z.array(z.string()),
  /** Why a grant that seems to cover it does not. */
  reason: z.string().optional(),
});

/** What a grant covers, in words that follow "allow". */
export function describeGrant(grant: string): string {
  const commands = /^shell\((.*)\)$/s.exec(grant)?.[1];
  if (commands !== undefined && commands !== '*')
    return /[ :]\*$/.test(commands) ? `“${commands.slice(0, -2)} …” commands` : 'this exact command';
  if (commands !== undefined || /^(shell|bash)$/i.test(grant)) return 'every command';
  if (grant.endsWith('.*')) return `every tool of ${grant.slice(0, -2)}`;
  return `every ${grant} call`;
}

export const verdictSchema = z.discriminatedUnion('allow', [
  z.object({ allow: z.enum(['once', 'never']) }),
  /** `grant` must cover the call; it defaults to the question's first. */
  z.object({ allow: z.enum(['session', 'workspace']), grant: z.string().optional() }),
]);
export type Verdict = z.infer<typeof verdictSchema>;

const itemBase = z.object({
  /** Ascending, in the order that things happened. */
  id: z.number(),
  /** The `delegate` call under which it happened. */
  parentId: z.number().nullable(),
  at: z.number(),
});

/** One thing in a transcript. */
export const itemSchema = z.discriminatedUnion('type', [
  itemBase.extend({
    type: z.literal('user'),
    text: z.string(),
    /** For `/name args`: what the model got instead. */
    invoked: tracedTextSchema.nullable(),
  }),
  /** One model call. Its text is empty when it only called tools. */
  itemBase.extend({
    type: z.literal('answer'),
    text: z.string(),
    /** `cut`: it ended early. `replaced`: it was tried again, and the model no longer sees it. */
    state: z.enum(['streaming', 'done', 'cut', 'replaced']),
    model: z.string(),
    contextId: z.string(),
    usage: usageSchema.nullable(),
  }),
  itemBase.extend({
    type: z.literal('tool'),
    /** A built-in's name, or `server.tool`. */
    tool: z.string(),
    /** The model's names for the call and the tool. */
    callId: z.string(),
    wireName: z.string(),
    input: z.record(z.string(), z.unknown()),
    /** What it acts on: a path, a command, a query, a skill's or an agent's ID. */
    subject: z.string(),
    state: z.enum(['waiting', 'asking', 'running', 'done', 'failed', 'denied', 'interrupted']),
    /** Set while it is `asking`. */
    question: questionSchema.nullable(),
    /** Set while it is `running` and its server waits for the user. */
    elicitation: elicitationSchema.optional(),
    /** For an edit: unified hunks, with no file header. A long one, like a long input, is whole only while it asks. */
    diff: z.string().nullable(),
    /** What the model was told or, while a command runs, what it has printed. */
    output: z.string(),
    /** The result's images. `output` has a line for each. */
    images: toolImagesSchema.optional(),
    /** The file that defines the server, skill or agent. */
    source: sourceSchema.nullable(),
  }),
  /** Stands in, for the model, for every item up to and including `upToId`. */
  itemBase.extend({ type: z.literal('summary'), text: z.string(), upToId: z.number(), usage: usageSchema }),
  /** For the user alone. A transcript that ends in any level but `info` can be retried. */
  itemBase.extend({
    type: z.literal('notice'),
    level: z.enum(['info', 'warning', 'error', 'stopped']),
    text: z.string(),
  }),
]);
export type Item = z.infer<typeof itemSchema>;
export type ItemOf<Type extends Item['type']> = Extract<Item, { type: Type }>;

/** Why a run needs attention, stopped or failed. */
export interface Reason {
  code: string;
  message: string;
}

/** What a session is started with. Null: the default. */
export const sessionChoiceSchema = z.object({
  profileId: z.string().nullable(),
  /** The empty text stands for the explicit model, with no preset over it. */
  presetId: z.string().nullable(),
  /** An agent to talk to directly. */
  agentId: z.string().nullable(),
});
export type SessionChoice = z.infer<typeof sessionChoiceSchema>;

const sessionModelSchema = z.object({
  provider: z.string(),
  model: z.string(),
  /** Null when it could not be worked out, as with an unset variable. Sessions of version 0.1.0 have none. */
  address: z.object({ host: z.string(), digest: z.string() }).nullish(),
});
export type SessionModel = z.infer<typeof sessionModelSchema>;

/** What a session has talked to, and what it would talk to now, each in words. */
const modelChangeSchema = z.object({ from: z.string(), to: z.string() });
export type ModelChange = z.infer<typeof modelChangeSchema>;

export const sessionSchema = sessionChoiceSchema.extend({
  id: z.string(),
  title: z.string(),
  /** Set by the first message, and kept until it is switched. */
  model: sessionModelSchema.nullable(),
  createdAt: z.number(),
  updatedAt: z.number(),
  /** Some process is answering in it. */
  isRunning: z.boolean(),
  /** That process is not this one, so no events come, and it cannot be stopped or answered from here. */
  runsElsewhere: z.boolean(),
});
export type Session = z.infer<typeof sessionSchema>;

/** `total` also counts the older ones that were cut from the list. */
export const sessionListSchema = z.object({ sessions: z.array(sessionSchema), total: z.number() });

/** The tools that need no question: in one session, and in the whole workspace. */
export const grantListSchema = z.object({ session: z.array(z.string()), workspace: z.array(z.string()) });
export type GrantList = z.infer<typeof grantListSchema>;

/** What the main agent's first request would hold beside the composed prompt and the messages. */
export const requestPreviewSchema = z.object({
  parts: z.array(z.object({ kind: z.enum(['notes', 'tools']), label: z.string(), text: z.string() })),
  /** The servers that it may use, but whose tools are not known until they have started. */
  unknownServers: z.array(z.string()),
});
export type RequestPreview = z.infer<typeof requestPreviewSchema>;

export const openSessionSchema = z.object({
  session: sessionSchema,
  items: z.array(itemSchema),
  /** The composed prompt, as it was when the session began or was last refreshed. */
  prompt: z.array(tracedTextSchema),
  /** The files would now give another. */
  promptIsStale: z.boolean(),
  /** Why it can be read but not continued, as when its profile or agent is gone. */
  problem: z.string().nullable(),
  /** Its model is no longer configured as it was. Nothing is sent until the user has switched it. */
  modelChange: modelChangeSchema.nullable(),
});
export type OpenSession = z.infer<typeof openSessionSchema>;

export const chatEventSchema = z.discriminatedUnion('type', [
  /** A new item, or a new version of one. */
  z.object({ type: z.literal('item'), item: itemSchema }),
  /** More of an answer: its text is now its first `offset` characters plus this. */
  z.object({ type: z.literal('text'), itemId: z.number(), offset: z.number(), text: z.string() }),
  /** A running command has printed `text`. Its item's output is now `output`, which is cut in the middle when long. */
  z.object({ type: z.literal('output'), itemId: z.number(), text: z.string(), output: z.string() }),
  /** Its title, model or `isRunning` changed. */
  z.object({ type: z.literal('session'), session: sessionSchema }),
]);
export type ChatEvent = z.infer<typeof chatEventSchema>;

/** What the pickers offer under one profile. Presets that are not approved, or break a provider lock, are left out. */
export const chatChoicesSchema = z.object({
  profiles: z.array(z.string()),
  /** The one that holds when none is picked. */
  defaultPresetId: z.string(),
  /** Each with why it cannot answer, or null. The explicit model comes first, if there is one. */
  models: z.array(
    z.object({ presetId: z.string(), provider: z.string(), model: z.string(), problem: z.string().nullable() }),
  ),
  agents: z.array(z.object({ id: z.string(), description: z.string() })),
});
export type ChatChoices = z.infer<typeof chatChoicesSchema>;
