// These are the protocol's fixed words. The file loads no zod, so that `dotdeck check` starts quickly.

/** The weakest layer comes first. */
export const LAYERS = ['explicit', 'global', 'workspace'] as const;
export type Layer = (typeof LAYERS)[number];

export const STATUSES = ['effective', 'disabled', 'shadowed', 'invalid', 'unsupported'] as const;
export type Status = (typeof STATUSES)[number];

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** A rule applies always, to the files that its globs match, when the model asks for it, or when the user does. */
export const RULE_TRIGGERS = ['always_on', 'glob', 'model_decision', 'manual'] as const;
export type RuleTrigger = (typeof RULE_TRIGGERS)[number];

/** A team commits these two files in `.agents`, for sync. */
export const TEAM_SETTINGS_NAME = 'dotdeck.toml';
export const LOCK_NAME = 'dotdeck.lock';

export const TASK_POLICIES = ['prompt', 'deny', 'allow'] as const;
export const STRICTNESS_LEVELS = ['compatibility', 'strict'] as const;

/** Each code has a title for people. `docs/diagnostics.md` lists the same. */
export const DIAGNOSTIC_CODES = {
  bare_variable: 'Variable without braces',
  broken_import: 'Import that is not loaded',
  broken_link: 'Link to a missing file of the skill',
  collision: 'Same ID in two places',
  conflict_marker: 'Unresolved merge conflict',
  conflicting_fields: 'Conflicting keys',
  credentials_link: 'Link to a credentials file',
  duplicate_id: 'Duplicate ID',
  entry_file_name: 'Misnamed agent or task file',
  frontmatter_not_yaml: 'Front matter is not valid YAML',
  ignored_file: 'File that its tool does not read',
  ignored_key: 'Key that a tool ignores',
  instructions_cut: 'Instructions that a tool cuts short',
  instructions_hidden: 'Instructions that another file hides',
  invalid_value: 'Invalid value',
  invisible_text: 'Invisible characters',
  io_error: 'Unreadable file or folder',
  knowledge_skipped: 'The knowledge store is off, so memories are not used',
  limit_exceeded: 'File or folder too large',
  literal_secret: 'Secret in a workspace file',
  long_timeout: 'Timeout that looks like milliseconds',
  missing_field: 'Missing required field',
  name_conflict: 'Name with no stable winner',
  not_examined: 'File that Dotdeck did not open',
  not_regular_file: 'Not a regular file',
  nothing_loaded: 'Nothing loaded',
  parse_error: 'Syntax error',
  path_escape: 'Link to an untrusted folder',
  preset_rejected: 'Selected preset cannot be used',
  protocol_off: 'The .agents folder is not read',
  rejected_by_tool: 'File that a tool rejects',
  server_differs: 'One server defined in differing ways',
  short_timeout: 'Timeout under a second',
  skill_file_name: 'Skill file not named SKILL.md',
  skill_not_portable: 'Skill breaks the Agent Skills rules',
  skill_undescribed: 'Skill listed with no description',
  tools_not_checked: 'Other tools not checked',
  truncated_value: 'Value cut short by a comment',
  unknown_artifact: 'Unknown file or folder',
  unknown_field: 'Unknown key',
  unmatched_acceptance: 'Accepted finding that is gone',
  unmatched_glob: 'Patterns that match no file',
  unresolved_reference: 'Unknown name',
  unsafe_policy: 'Workspace tasks run without approval',
  unsupported_artifact: 'Unsupported DotAgents file',
  unsupported_connection: 'Unsupported agent connection',
  unsupported_field: 'Unsupported DotAgents key',
  unsupported_provider: 'Unsupported provider',
  unsupported_transport: 'Unsupported transport',
  watch_failed: 'Folder not watched for changes',
} as const;
export type DiagnosticCode = keyof typeof DIAGNOSTIC_CODES;

const UNREAD_CODES: readonly DiagnosticCode[] = [
  'parse_error',
  'io_error',
  'limit_exceeded',
  'not_regular_file',
  'nothing_loaded',
];

/** For a file that gave no entry, this problem says why. For rules, commands and hooks it is only a warning. */
export const losesWholeFile = ({ severity, code }: { severity: Severity; code: DiagnosticCode }) =>
  severity === 'error' || (severity === 'warning' && UNREAD_CODES.includes(code));

/** These built-in tools only read, and run without asking. */
export const FREE_TOOLS = ['read_file', 'list_files', 'search_files', 'skill', 'knowledge_query'] as const;
/** These built-in tools ask first, or need a grant. */
export const GUARDED_TOOLS = ['write_file', 'edit_file', 'shell', 'knowledge_ingest', 'delegate'] as const;
