import * as z from 'zod';
import { approvalRefSchema, decisionRecordSchema, disclosureSchema } from './approvals.ts';
import { auditSchema, auditScriptSchema } from './audit.ts';
import {
  chatChoicesSchema,
  chatEventSchema,
  contextSchema,
  grantListSchema,
  itemSchema,
  openSessionSchema,
  runnerStatusSchema,
  sessionChoiceSchema,
  sessionListSchema,
  sessionSchema,
  verdictSchema,
} from './chat.ts';
import { COMMAND_IDS } from './commands.ts';
import { comparisonSchema } from './comparison.ts';
import {
  measuredSchema,
  switchRequestSchema,
  switchTargetSchema,
  tokenChangeSchema,
  toolCostSchema,
  toolUseSchema,
  usageProgressSchema,
} from './context.ts';
import { diagnosticSchema, sourceSchema } from './diagnostics.ts';
import { doctorSchema } from './doctor.ts';
import { editSchema, planSchema, writableLayerSchema } from './editing.ts';
import type { ErrorCode } from './errors.ts';
import { inspectionSchema, toolStartSchema } from './inspection.ts';
import { journalRecordSchema } from './journal.ts';
import { knowledgeEntrySchema, knowledgeQuerySchema, newKnowledgeSchema } from './knowledge.ts';
import { VIEWED_TOOL_IDS } from './loading.ts';
import { KNOWN_RUNNER_IDS } from './runners.ts';
import {
  elicitationAnswerSchema,
  elicitationSchema,
  serverDetailSchema,
  serverStatusSchema,
  toolResultSchema,
} from './servers.ts';
import { connectionTestSchema, settingsSchema, settingValuesSchema } from './settings.ts';
import { installedSkillSchema, offeredSkillsSchema, skillRequestSchema, skillSourceSchema } from './skill-install.ts';
import { matrixSchema, transferSchema } from './sync-schemas.ts';
import { taskDefinitionSchema, taskListSchema, taskRunSchema, taskSchema } from './tasks.ts';
import { variableNameSchema, variablesSchema } from './variables.ts';
import { activitySchema, appStateSchema, deltaSchema, snapshotSchema, storedWorkspaceSchema } from './workspace.ts';

const nothing = z.undefined();
const inWorkspace = z.object({ workspaceId: z.string() });
/** The path must be one that the workspace's snapshot names, or that `tools.inspect` gave. */
const namedFile = inWorkspace.extend({ path: z.string() });
const oneServer = inWorkspace.extend({ id: z.string() });
const oneSession = inWorkspace.extend({ sessionId: z.string() });
const oneAgent = z.object({ runnerId: z.enum(KNOWN_RUNNER_IDS) });
const settingsEdit = inWorkspace.extend({ revision: z.string().nullable(), changes: settingValuesSchema.partial() });
const oneItem = inWorkspace.extend({ item: approvalRefSchema });
const auditItems = inWorkspace.extend({ fingerprints: z.array(z.string()).min(1) });
const ofTools = inWorkspace.extend({ ...toolStartSchema.shape, tools: z.array(z.enum(VIEWED_TOOL_IDS)) });
/** The window names a fetch. Each source is fetched once under that name, and kept until `skills.close`. */
const oneFetch = z.object({ fetchId: z.string() });
const inFetch = inWorkspace.extend(oneFetch.shape);
/** The source and the model are those of the runner's `[runners.NAME]` table, if it has one. */
const listedRunnerSchema = runnerStatusSchema.extend({ source: sourceSchema.nullable(), model: z.string().nullable() });
const missedNoticeSchema = z.object({ subject: z.string(), title: z.string(), body: z.string() });

/** The window can make these requests and no others. `renderer/state/invalidation.ts` says when it asks again. */
export const REQUESTS = {
  'app.state': { input: nothing, output: appStateSchema },
  /** The address opens in the browser. */
  'app.openLink': { input: z.object({ url: z.url({ protocol: /^https?$/ }) }), output: z.void() },
  /** The answer says whether the app starts, in the tray, when the user logs in. */
  'app.startsAtLogin': { input: nothing, output: z.boolean() },
  'app.setStartsAtLogin': { input: z.object({ on: z.boolean() }), output: z.void() },
  /** The answer lists the notifications that the system did not show, the latest first. */
  'app.missedNotices': { input: nothing, output: z.array(missedNoticeSchema) },
  /** The app does what a click on the notification would have done. */
  'app.openMissed': { input: z.object({ subject: z.string() }), output: z.void() },
  'app.clearMissed': { input: z.object({ subjects: z.array(z.string()) }), output: z.void() },
  'app.copyDiagnostics': { input: nothing, output: z.void() },
  'app.showLog': { input: nothing, output: z.void() },
  /** The `dotdeck` command is put where a shell finds it, and the answer is what to tell the user. */
  'app.installCommand': { input: nothing, output: z.string() },
  'app.copyText': { input: z.object({ text: z.string() }), output: z.void() },

  /** The user chooses a folder in the system's dialog. */
  'workspace.choose': { input: nothing, output: z.void() },
  'workspace.openExample': { input: nothing, output: z.void() },
  /** The example's files go back to how they were shipped. */
  'workspace.resetExample': { input: nothing, output: z.void() },
  /** The window switches to an open workspace, or opens a listed one. */
  'workspace.activate': { input: inWorkspace, output: z.void() },
  /** The answer is null once the workspace is closed, or else the activity in it that `answer` does not settle. */
  'workspace.close': {
    input: inWorkspace.extend({ answer: z.enum(['stop', 'keepTasks']).optional() }),
    output: activitySchema.nullable(),
  },
  /**
   * The answer lists the stored workspaces whose folders are missing. One that `isLikely` may have become this
   * workspace.
   */
  'workspace.missing': { input: inWorkspace, output: z.array(storedWorkspaceSchema.extend({ isLikely: z.boolean() })) },
  /**
   * What is stored of `path` moves to an open workspace or, with null, to a folder that the user chooses. The answer is
   * that workspace's ID, or null if the user cancels.
   */
  'workspace.relink': {
    input: z.object({ path: z.string(), workspaceId: z.string().nullable() }),
    output: z.string().nullable(),
  },
  'workspace.forget': { input: z.object({ path: z.string() }), output: z.void() },
  /** A snapshot comes with the first page of its entries. Thousands in one message would hold up both processes. */
  'workspace.snapshot': { input: inWorkspace, output: snapshotSchema.extend({ entryCount: z.number() }) },
  /**
   * The answer is a snapshot's next page of entries. The request fails with `stale` once a later snapshot has been
   * given.
   */
  'workspace.entries': {
    input: inWorkspace.extend({ sequence: z.number(), from: z.number() }),
    output: snapshotSchema.shape.entries,
  },

  /**
   * `body` is the text after any front matter. A file that resolution did not open, such as an escaping link, is
   * refused.
   */
  'source.read': { input: namedFile, output: z.object({ text: z.string(), body: z.string() }) },
  /** `from` and `to` are entries' keys. */
  'source.compare': { input: inWorkspace.extend({ from: z.string(), to: z.string() }), output: comparisonSchema },
  'source.reveal': { input: namedFile, output: z.void() },

  /** The answer says what each tool loads. A tool that is not present has entries only if `alsoTools` asks for them. */
  'tools.inspect': {
    input: inWorkspace.extend({
      ...toolStartSchema.shape,
      alsoTools: z.union([z.array(z.enum(VIEWED_TOOL_IDS)), z.literal('all')]).optional(),
    }),
    output: inspectionSchema,
  },

  /** This starts no server and reads no transcript. */
  'cost.read': { input: ofTools, output: z.array(toolCostSchema) },
  /** The answer has each tool's total as it would be without the targets. Nothing is written. */
  'cost.saving': {
    input: ofTools.extend({ targets: z.array(switchTargetSchema) }),
    output: z.array(tokenChangeSchema),
  },
  /** The window's own texts are counted by the same counter as the entries'. */
  'cost.count': { input: z.object({ texts: z.array(z.string()) }), output: z.array(z.number()) },
  /** The approved servers of these tools, or those with these IDs, are started, listed and stopped. */
  'cost.measure': { input: ofTools.extend({ ids: z.array(z.string()).optional() }), output: z.array(measuredSchema) },
  /** A measurement that is under way fails with `stopped`. */
  'cost.cancel': { input: inWorkspace, output: z.void() },

  /** This reads the user's transcripts, so the window asks only once the user has turned on the Used column. */
  'usage.read': { input: ofTools.extend({ sinceDays: z.number().positive() }), output: z.array(toolUseSchema) },
  /** A reading that is under way fails with `stopped`. What had been read is not read again. */
  'usage.cancel': { input: inWorkspace, output: z.void() },

  /** The plan switches the targets off or on, and exports that to the team's tools. `plan.apply` makes it. */
  'switch.plan': { input: inWorkspace.extend({ request: switchRequestSchema }), output: planSchema },

  /** The answer has the skills that both layers' locks name, and says why a lock cannot be read. It uses no network. */
  'skills.list': {
    input: inWorkspace,
    output: z.object({ skills: z.array(installedSkillSchema), failures: z.array(z.string()) }),
  },
  'skills.offered': {
    input: inFetch.extend({ ...skillSourceSchema.shape, layer: writableLayerSchema }),
    output: offeredSkillsSchema,
  },
  /** `plan.apply` makes the plan. */
  'skills.plan': { input: inFetch.extend({ request: skillRequestSchema }), output: planSchema },
  /** The sources of a layer's skills, or of the named ones, are asked for updates. */
  'skills.check': {
    input: inFetch.extend({ layer: writableLayerSchema, names: z.array(z.string()).optional() }),
    output: z.array(installedSkillSchema),
  },
  /** What was fetched is removed, and a request that is still under way fails with `cancelled`. */
  'skills.close': { input: oneFetch, output: z.void() },

  'settings.read': { input: inWorkspace, output: settingsSchema },
  /** These two requests ask the provider that the settings would give once saved. */
  'settings.listModels': { input: settingsEdit, output: z.array(z.string()) },
  'settings.testConnection': { input: settingsEdit, output: connectionTestSchema },

  /**
   * The items are in the summary's `approvals`. Each of these requests fails with `stale` if the file has changed
   * since.
   */
  'trust.show': { input: oneItem, output: disclosureSchema },
  'trust.approve': { input: oneItem.extend({ grants: z.array(z.string()) }), output: z.void() },
  'trust.deny': { input: oneItem, output: z.void() },
  /** The decision on one item is forgotten or, with no item, every decision in the workspace. */
  'trust.revoke': { input: oneItem.partial({ item: true }), output: z.void() },
  /** The answer lists the workspace's and the global layer's decisions, latest first. */
  'trust.log': { input: inWorkspace, output: z.array(decisionRecordSchema) },

  /** The audit lists what the workspace can make other tools run. In Global it is of the user's own set-up. */
  'audit.report': { input: inWorkspace, output: auditSchema },
  'audit.scripts': { input: inWorkspace.extend({ fingerprint: z.string() }), output: z.array(auditScriptSchema) },
  /** The files are read again first. The request fails with `stale`, and accepts nothing, if an item has changed. */
  'audit.accept': { input: auditItems, output: z.void() },
  'audit.revoke': { input: auditItems, output: z.void() },

  /** The report names what the servers and hooks of every tool lack on this machine. */
  'doctor.report': { input: inWorkspace, output: doctorSchema },

  'mcp.list': { input: inWorkspace, output: z.array(serverStatusSchema) },
  'mcp.detail': { input: oneServer, output: serverDetailSchema },
  /** The answer comes once the server has settled, and its status says how that went. `signIn` opens the browser. */
  'mcp.control': {
    input: oneServer.extend({ action: z.enum(['start', 'stop', 'restart', 'signIn', 'signOut']) }),
    output: z.void(),
  },
  'mcp.call': {
    input: oneServer.extend({ callId: z.string(), tool: z.string(), input: z.record(z.string(), z.unknown()) }),
    output: toolResultSchema,
  },
  'mcp.cancelCall': { input: z.object({ callId: z.string() }), output: z.void() },
  /** The user answers a server's request for input, in Chat or in the tool form. */
  'mcp.answer': { input: z.object({ id: z.string(), answer: elicitationAnswerSchema }), output: z.void() },

  'variables.list': { input: inWorkspace, output: variablesSchema },
  'variables.save': {
    input: z.object({ name: variableNameSchema, value: z.string().trim().min(1) }),
    output: z.void(),
  },
  'variables.forget': { input: z.object({ name: variableNameSchema }), output: z.void() },

  /** The known agents come first, and then the user's own runners. */
  'runners.list': { input: inWorkspace, output: z.array(listedRunnerSchema) },
  /** The answer comes once the agent's pinned adapter is installed. */
  'runners.install': { input: oneAgent, output: z.void() },
  /** An install that is under way fails with `cancelled`. */
  'runners.cancel': { input: oneAgent, output: z.void() },

  'chat.choices': { input: inWorkspace.extend({ profileId: z.string().nullable() }), output: chatChoicesSchema },
  /** The latest session comes first. `search` looks in titles and messages. */
  'chat.list': { input: inWorkspace.extend({ search: z.string() }), output: sessionListSchema },
  'chat.create': { input: inWorkspace.extend({ choice: sessionChoiceSchema }), output: sessionSchema },
  'chat.open': { input: oneSession, output: openSessionSchema },
  /**
   * The request returns once the message is stored, or fails with nothing stored. The agent answers through
   * `chat.event`.
   */
  'chat.send': { input: oneSession.extend({ text: z.string().trim().min(1) }), output: z.void() },
  /** `retry` goes on from where a failed or stopped turn ended. */
  'chat.control': {
    input: oneSession.extend({ action: z.enum(['stop', 'retry', 'compact', 'refreshPrompt']) }),
    output: z.void(),
  },
  /** The user answers the question of a tool item that is `asking`. */
  'chat.decide': { input: oneSession.extend({ itemId: z.number(), verdict: verdictSchema }), output: z.void() },
  'chat.rename': { input: oneSession.extend({ title: z.string().trim().min(1).max(200) }), output: sessionSchema },
  /** A null preset stands for the model that a new session with the same agent would get. */
  'chat.switchModel': { input: oneSession.extend({ presetId: z.string().nullable() }), output: sessionSchema },
  /** The session goes on with another runner. `presetId` picks the built-in runner's model. */
  'chat.switchRunner': {
    input: oneSession.extend({ runnerId: z.string(), presetId: z.string().nullable() }),
    output: sessionSchema,
  },
  'chat.delete': { input: oneSession, output: z.void() },
  'chat.context': { input: oneSession.extend({ contextId: z.string() }), output: contextSchema },
  /** These two requests show the system's file dialog. False and null mean that the user cancelled it. */
  'chat.export': { input: oneSession, output: z.boolean() },
  'chat.import': { input: inWorkspace, output: sessionSchema.nullable() },
  /** The answer lists the tools that are always allowed in this workspace and, given one, in a session. */
  'chat.grants': { input: inWorkspace.extend({ sessionId: z.string().nullable() }), output: grantListSchema },
  /** With a session, only that session's grant goes. */
  'chat.revokeGrant': {
    input: inWorkspace.extend({ grant: z.string(), sessionId: z.string().nullable() }),
    output: z.void(),
  },

  /** The workspace's tasks come first, and then the global ones. */
  'tasks.list': { input: inWorkspace, output: taskListSchema },
  /** `run` returns once the run has started. `remove` is for the user's own, and for one whose folder is gone. */
  'tasks.control': { input: z.object({ key: z.string(), action: taskSchema.shape.actions.element }), output: z.void() },
  'tasks.pauseAll': { input: z.object({ paused: z.boolean() }), output: z.void() },
  'tasks.setGrants': { input: z.object({ key: z.string(), grants: z.array(z.string()) }), output: z.void() },
  /** One of the user's own schedules is made in this workspace or, given its key, changed. The answer is its key. */
  'tasks.save': {
    input: inWorkspace.extend({
      key: z.string().nullable(),
      definition: taskDefinitionSchema,
      grants: z.array(z.string()),
    }),
    output: z.string(),
  },
  /** The latest run comes first. With no key, the runs are those of all the listed tasks and of deleted ones. */
  'tasks.history': { input: inWorkspace.extend({ key: z.string().nullable() }), output: z.array(taskRunSchema) },
  'tasks.transcript': {
    input: z.object({ runId: z.number() }),
    output: z.object({ items: z.array(itemSchema), contexts: z.record(z.string(), contextSchema) }),
  },

  /** The file is one that resolution opened, or the configuration file. Its text comes with `\n` line endings. */
  'edit.open': { input: namedFile, output: z.object({ text: z.string(), revision: z.string() }) },
  /** The answer has the file's problems, and what would change in effect, if it held this text. Nothing is written. */
  'edit.check': {
    input: namedFile.extend({ text: z.string() }),
    output: z.object({ diagnostics: z.array(diagnosticSchema), effects: z.array(z.string()) }),
  },
  /** These three requests only plan a write. `plan.apply` makes it. */
  'edit.plan': { input: inWorkspace.extend({ edit: editSchema }), output: planSchema },
  'settings.plan': { input: settingsEdit, output: planSchema },
  'sync.plan': { input: inWorkspace.extend({ transfer: transferSchema }), output: planSchema },
  /**
   * The answer names the journal record, or is null if nothing changed. The request may fail with `file_changed`,
   * `needs_create` or `needs_approval`.
   */
  'plan.apply': {
    input: inWorkspace.extend({ planId: z.string(), create: z.boolean() }),
    output: z.string().nullable(),
  },
  /** The latest change comes first. */
  'plan.journal': { input: inWorkspace, output: z.array(journalRecordSchema) },
  /** A crash or a kill left these changes half made, and the user has neither undone nor dismissed them. */
  'plan.incomplete': { input: inWorkspace, output: z.array(z.object({ id: z.string(), title: z.string() })) },
  'plan.dismiss': { input: inWorkspace.extend({ journalId: z.string() }), output: z.void() },

  'sync.matrix': { input: inWorkspace.extend({ scope: writableLayerSchema }), output: matrixSchema },

  /** Each of these requests fails with `knowledge_off` when the store is switched off. */
  'knowledge.search': {
    input: inWorkspace.extend({ query: knowledgeQuerySchema }),
    output: z.array(knowledgeEntrySchema),
  },
  'knowledge.topics': { input: inWorkspace, output: z.array(z.object({ topic: z.string(), count: z.number() })) },
  'knowledge.add': { input: inWorkspace.extend({ entry: newKnowledgeSchema }), output: knowledgeEntrySchema },
  'knowledge.remove': { input: inWorkspace.extend({ id: z.string() }), output: z.void() },
} as const;

/** The main process can send these events and no others. */
export const EVENTS = {
  'app.changed': appStateSchema,
  /** Something that the user asked for outside the page, as from a menu, went wrong. */
  'app.notice': z.object({ message: z.string() }),
  'app.missedNoticesChanged': nothing,
  /** The user chose an item of the native menu. */
  'app.command': z.object({ id: z.enum(COMMAND_IDS) }),
  'workspace.delta': deltaSchema,
  /** `tools.inspect` would now give another answer for this workspace. */
  'tools.changed': inWorkspace,
  /** A server's listing was remembered, so `cost.read` would now give another answer. */
  'cost.changed': nothing,
  'usage.progress': usageProgressSchema,
  'skills.progress': oneFetch.extend({ text: z.string(), percent: z.number().nullable() }),
  /** A lock, or a file at the top of a skill that it names, changed on disk. */
  'skills.changed': nothing,
  /** `audit.report` would now give another answer for this workspace. */
  'audit.changed': inWorkspace,
  /** The configuration file changed on disk. */
  'settings.changed': nothing,
  /** The user clicked a notification, or a row of the tray's menu. The workspace is already active. */
  'app.reveal': inWorkspace.extend({
    target: z.discriminatedUnion('view', [
      z.object({ view: z.literal('approvals'), item: approvalRefSchema }),
      /** The target is the group of Approvals that other tools run. */
      z.object({ view: z.literal('audit') }),
      z.object({ view: z.literal('tasks'), taskKey: z.string(), runId: z.number().optional() }),
    ]),
  }),
  /** A task or one of its runs changed. */
  'tasks.changed': nothing,
  /** A server's state, lists or output changed, in any open workspace. */
  'mcp.changed': nothing,
  /** A call from the tool form has reported progress, or waits for the user's input. */
  'mcp.callChanged': z.object({ callId: z.string(), progress: z.string(), elicitation: elicitationSchema.nullable() }),
  'runners.progress': oneAgent.extend({ text: z.string() }),
  'chat.event': oneSession.extend({ event: chatEventSchema }),
} as const;

export type RequestName = keyof typeof REQUESTS;
export type Input<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]['input']>;
export type Output<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]['output']>;
export type EventName = keyof typeof EVENTS;
export type Payload<Name extends EventName> = z.infer<(typeof EVENTS)[Name]>;
export type MissedNotice = z.infer<typeof missedNoticeSchema>;
export type Reveal = Payload<'app.reveal'>;

/** Errors cross as data, because Electron keeps only a thrown error's message and rewrites that. */
export type Reply<Value> = { ok: true; value: Value } | { ok: false; code: ErrorCode; message: string };

/** The preload script puts the bridge on `window.dotdeck`. */
export interface Bridge {
  request<Name extends RequestName>(name: Name, input: Input<Name>): Promise<Reply<Output<Name>>>;
  subscribe<Name extends EventName>(name: Name, listener: (payload: Payload<Name>) => void): () => void;
  /** The method takes the dropped `File` itself, so that the page cannot name a path of its own choosing. */
  openDropped(file: File): Promise<Reply<void>>;
}

/** The main process sends an event to the page with this. */
export type Send = <Name extends EventName>(name: Name, payload: Payload<Name>) => void;
