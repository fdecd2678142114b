// These schemas describe what each tool loads, as the window, `inspect --as` and the library show it.
import * as z from 'zod';
import { LOAD_STATES, LOADED_KIND_IDS, VIEWED_TOOL_IDS } from './loading.ts';

export const toolEntrySchema = z.object({
  kind: z.enum(LOADED_KIND_IDS),
  /** The tool knows the entry by this name. A file that has no name, as instructions have none, goes by its path. */
  id: z.string(),
  /** The path is absolute, and its links are not resolved. */
  path: z.string(),
  state: z.enum(LOAD_STATES),
  reason: z.string(),
  /** A file that is neither in the repository nor named by the user's settings for it is `global`. */
  layer: z.enum(['global', 'workspace']),
  /** The entry starts at this line of a file that holds several, or the file's fault is there. */
  line: z.number().optional(),
  description: z.string().optional(),
  /** The path leads through a link to this one. */
  realPath: z.string().optional(),
  /** The tool gets this same file at that other path, whose entry is the one to count. */
  sameAs: z.string().optional(),
  /** Dotdeck did not read the file, as it reads none that a repository links to or imports from outside itself. */
  isUnopened: z.boolean().optional(),
  /** The model gets `keptBytes` of the file, and `line` is the first that it does not get whole. */
  cut: z.object({ line: z.number(), keptBytes: z.number(), totalBytes: z.number() }).optional(),
  importedBy: z.string().optional(),
  /** The entry applies to the files that match these patterns. */
  globs: z.array(z.string()).optional(),
  /** The entry comes with the plugin of this ID. */
  plugin: z.string().optional(),
  /** The reason names these files, such as the one that wins or that switches this entry off. */
  related: z.array(z.string()).optional(),
  /** The text says what a fix would do, such as "Add @AGENTS.md to CLAUDE.md". */
  fix: z.string().optional(),
});
export type ToolEntry = z.infer<typeof toolEntrySchema>;

export const toolViewSchema = z.object({
  tool: z.enum(VIEWED_TOOL_IDS),
  /** The value is the tool's version, or else `documentation`. */
  checkedAgainst: z.string(),
  /** A fault keeps the tool from answering, and the entries show what it will load once that is fixed. */
  whyStopped: z.string().optional(),
  entries: z.array(toolEntrySchema),
});
export type ToolView = z.infer<typeof toolViewSchema>;

export const folderTrustSchema = z.object({
  /** The value is null where the tool has no trust, or keeps it where Dotdeck cannot read it. */
  isTrusted: z.boolean().nullable(),
  reason: z.string(),
});
export type FolderTrust = z.infer<typeof folderTrustSchema>;

/** The window chooses how the tools start. By default they start in the workspace, with the trust that they recorded. */
export const toolStartSchema = z.object({
  /** The folder is absolute, and lies in the workspace's repository. */
  startIn: z.string().optional(),
  assumeTrusted: z.boolean().optional(),
});
export type ToolStart = z.infer<typeof toolStartSchema>;

/** This says where Dotdeck looked, so that an empty answer claims no more than that. */
export const examinedSchema = z.object({
  /** The tools would start in this folder. */
  start: z.string(),
  /** The root is the repository's, or the start folder outside any. */
  root: z.string(),
  home: z.string(),
  /** This many files of the root were listed. */
  fileCount: z.number(),
  /** Each sentence names a part of the root that was not searched. */
  gaps: z.array(z.string()),
});
export type Examined = z.infer<typeof examinedSchema>;

/** The window gets this much more of each tool than the command line prints as JSON. */
export const inspectionSchema = z.object({
  examined: examinedSchema,
  /** A tool would load something else if it started in one of these folders. They are absolute, and the root is first. */
  startFolders: z.array(z.string()),
  /** Every tool is listed, and Dotdeck too. One that is not present has its entries only if it was asked for. */
  tools: z.array(
    toolViewSchema.extend({
      isPresent: z.boolean(),
      trust: folderTrustSchema,
    }),
  ),
});
export type InspectionView = z.infer<typeof inspectionSchema>;
