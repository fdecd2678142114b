// The protocol's fixed words. Kept free of zod so that `dotdeck check` starts without loading it.

/** Weakest first. */
export const LAYERS = ['explicit', 'global', 'workspace'] as const;
export type Layer = (typeof LAYERS)[number];

export const STATUSES = ['effective', 'disabled', 'shadowed', 'invalid', 'unsupported'] as const;
export type Status = (typeof STATUSES)[number];

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const TASK_POLICIES = ['prompt', 'deny', 'allow'] as const;
export const STRICTNESS_LEVELS = ['compatibility', 'strict'] as const;

/** Each code with what it means. `docs/diagnostics.md` lists the same. */
export const DIAGNOSTIC_CODES = {
  bare_variable: 'A variable lacks its braces',
  collision: 'Two sources define one ID',
  conflicting_fields: 'Two keys contradict each other',
  duplicate_id: 'One folder defines an ID twice',
  entry_file_name: "An agent's or task's file is misnamed",
  frontmatter_not_yaml: 'Front matter is not valid YAML',
  invalid_value: 'A value is not one that the key takes',
  invisible_text: 'A prompt holds invisible characters',
  io_error: 'A file or folder cannot be read',
  knowledge_skipped: 'The knowledge store is off, so memories are not used',
  limit_exceeded: 'A file or folder is past a limit',
  literal_secret: 'A workspace file holds a secret',
  missing_field: 'A needed key is absent',
  not_regular_file: 'Something else stands where a file belongs',
  nothing_loaded: 'A file or folder gives no entry',
  parse_error: 'A file does not parse',
  path_escape: 'A link leads out of its root',
  preset_rejected: 'The selected preset cannot be used',
  protocol_off: 'A .agents folder is there, but is not read',
  short_timeout: 'A time limit is under a second',
  skill_file_name: "A skill's file is not called SKILL.md",
  skill_not_portable: 'A skill breaks the Agent Skills rules',
  truncated_value: 'A comment cuts a value short',
  unknown_artifact: 'A file is not part of the protocol',
  unknown_field: 'A key is not known',
  unresolved_reference: 'A name refers to nothing',
  unsafe_policy: 'Workspace tasks run without approval',
  unsupported_artifact: 'A protocol file that Dotdeck does not read',
  unsupported_connection: 'An agent runs outside Dotdeck',
  unsupported_field: 'A key of DotAgents has no effect here',
  unsupported_provider: 'Dotdeck lacks the provider',
  unsupported_transport: 'Dotdeck lacks the transport',
  watch_failed: 'A folder cannot be watched for changes',
} as const;
export type DiagnosticCode = keyof typeof DIAGNOSTIC_CODES;

/** The built-in tools that only read, and run without asking. */
export const FREE_TOOLS = ['read_file', 'list_files', 'search_files', 'skill', 'knowledge_query'] as const;
/** The built-in tools that ask first, or need a grant. */
export const GUARDED_TOOLS = ['write_file', 'edit_file', 'shell', 'knowledge_ingest', 'delegate'] as const;
