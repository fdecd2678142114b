export const MAX_FILE_BYTES = 2 * 1024 * 1024;
export const MAX_FRONT_MATTER_BYTES = 64 * 1024;
/** No walk looks for a project's own files in these folders. */
export const DEPENDENCY_FOLDERS = ['node_modules', 'vendor', '.venv', 'venv', 'site-packages'];
export const MAX_HOOKS_FILE_BYTES = 256 * 1024;
export const MAX_NESTING = 64;
export const MAX_PATH_LENGTH = 4096;
export const MAX_FOLDER_NAMES = 50_000;
export const MAX_SKILL_DEPTH = 4;
export const MAX_NOTE_DEPTH = 8;
export const MAX_TREE_DEPTH = 8;
