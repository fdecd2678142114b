export type { ApprovalItem, ApprovalRef, AuditRecord, Disclosure } from '../shared/approvals.ts';
export type {
  ChatEvent,
  GrantList,
  Item,
  ModelContext,
  OpenSession,
  Reason,
  Session,
  Usage,
  Verdict,
} from '../shared/chat.ts';
export type { Diagnostic, Source } from '../shared/diagnostics.ts';
export type { Entry, Manifest, Model } from '../shared/manifest.ts';
export type { Elicitation, ElicitationAnswer } from '../shared/servers.ts';
export type { Task, TaskRun } from '../shared/tasks.ts';
export { DotdeckError } from './errors.ts';
export { agent, quorum } from './library/builder.ts';
export type * from './library/types.ts';
export { ensureSupportedNode } from './node-version.ts';
