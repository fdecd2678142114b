// These schemas describe what each tool's context costs, and how much of it is used. Every count of tokens is an
// estimate, and null always means unknown.
import * as z from 'zod';
import { COST_KIND_IDS, SWITCH_KIND_IDS, USAGE_TOOL_IDS } from './context-words.ts';
import { VIEWED_TOOL_IDS } from './loading.ts';

const costSchema = z.object({
  /** The tool sends these with every request. */
  tokens: z.number().nullable(),
  /** It sends these too once the entry is used, as it does a skill's text or a deferred tool's schema. */
  onDemandTokens: z.number().nullable(),
});
export type Cost = z.infer<typeof costSchema>;

/** The kind, ID and path are those of the entry in `tools.inspect`. */
const entryCostSchema = costSchema.extend({
  kind: z.enum(COST_KIND_IDS),
  id: z.string(),
  /** What is built in has no path. */
  path: z.string().nullable(),
  layer: z.enum(['global', 'workspace']),
  plugin: z.string().optional(),
  /** The sentence says why a figure is unknown, or what the tool does that makes it smaller. */
  note: z.string().optional(),
  /** A server's figures come from the listing that it gave at this time. */
  listedAt: z.number().optional(),
  /** These are the tools that a server offers. The server's own figures include theirs. */
  tools: z.array(costSchema.extend({ id: z.string() })).optional(),
  /** The server listed these tools too, and the tool's settings leave them out. */
  offTools: z.array(z.string()).optional(),
});
export type EntryCost = z.infer<typeof entryCostSchema>;

export const toolCostSchema = z.object({
  tool: z.enum(VIEWED_TOOL_IDS),
  /** This is the sum of the entries' known tokens. Only Dotdeck's includes the tool's own prompt and built-in tools. */
  tokens: z.number(),
  /** Only what can reach the model is here, and a file that the tool gets by two paths is here once. */
  entries: z.array(entryCostSchema),
});
export type ToolCost = z.infer<typeof toolCostSchema>;

/** This is a tool's total before and after a change, and after the export for which that tool waits. */
export const tokenChangeSchema = z.object({
  tool: z.enum(VIEWED_TOOL_IDS),
  before: z.number(),
  after: z.number(),
  afterExport: z.number().optional(),
});
export type TokenChange = z.infer<typeof tokenChangeSchema>;

/** This says what became of one server when the user asked to measure. */
export const measuredSchema = z.object({
  id: z.string(),
  path: z.string(),
  tools: z.array(z.enum(VIEWED_TOOL_IDS)),
  outcome: z.enum(['listed', 'needs-approval', 'failed']),
  /** The sentence says why it was not listed, and what to do. */
  reason: z.string().optional(),
});
export type Measured = z.infer<typeof measuredSchema>;

const useSchema = z.object({ uses: z.number().nullable(), lastUsedAt: z.number().nullable() });
export type Use = z.infer<typeof useSchema>;

/**
 * An unused entry may still be needed: `tool` has too few sessions, the entry is new, `tool` used something of its name,
 * or `tool` loads it and its use there is unknown.
 */
const doubtSchema = z.object({
  reason: z.enum(['few-sessions', 'new', 'used-by-name', 'unknown-use']),
  tool: z.enum(VIEWED_TOOL_IDS),
});
export type Doubt = z.infer<typeof doubtSchema>;

const entryUseSchema = useSchema.extend({
  kind: z.enum(COST_KIND_IDS),
  id: z.string(),
  path: z.string(),
  /**
   * Enough sessions were examined, the entry is not new, and neither this tool nor another used anything of its kind
   * and name. Nothing else may be suggested for removal.
   */
  isRemovable: z.boolean(),
  /** This says why an entry that is on and was not used is not removable. */
  doubt: doubtSchema.optional(),
  /** These are a server's tools that were used. */
  tools: z.array(useSchema.extend({ id: z.string() })).optional(),
});
export type EntryUse = z.infer<typeof entryUseSchema>;

/** A session counts once the model has answered in it or an entry was used in it. The days are those sessions' days. */
const sessionsExaminedSchema = z.object({
  sessions: z.number(),
  days: z.number(),
  /** A workspace's entries count these alone. */
  workspaceSessions: z.number(),
  workspaceDays: z.number(),
  /** Nothing before this time was counted. */
  since: z.number().nullable(),
  /** Each sentence names something that could not be read or is not recorded, or says why a removal is not suggested. */
  gaps: z.array(z.string()),
});
export type SessionsExamined = z.infer<typeof sessionsExaminedSchema>;

export const toolUseSchema = z.object({
  tool: z.enum(VIEWED_TOOL_IDS),
  examined: sessionsExaminedSchema,
  /** These are the tool's skills, commands, sub-agents and servers, also those that are switched off. */
  entries: z.array(entryUseSchema),
});
export type ToolUse = z.infer<typeof toolUseSchema>;

export const usageProgressSchema = z.object({
  tool: z.enum(USAGE_TOOL_IDS),
  /** These count only what had not been read before. */
  readBytes: z.number(),
  totalBytes: z.number(),
});
export type UsageProgress = z.infer<typeof usageProgressSchema>;

/** A target names entries wherever they live. A server's tool has the ID `SERVER/TOOL`. */
export const switchTargetSchema = z.object({ kind: z.enum(SWITCH_KIND_IDS), id: z.string().min(1) });
export type SwitchTarget = z.infer<typeof switchTargetSchema>;

export const switchRequestSchema = z.object({
  enabled: z.boolean(),
  targets: z.array(switchTargetSchema).min(1),
  /** The change is made in the user's own files, and so holds in every workspace. */
  isGlobal: z.boolean(),
});
export type SwitchRequest = z.infer<typeof switchRequestSchema>;
