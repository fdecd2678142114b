function below(folder: string | null, path: string): string | null {
  return folder && path.startsWith(folder) && /^[/\\]/.test(path.slice(folder.length))
    ? path.slice(folder.length)
    : null;
}

/** The result is null for a path that does not lie below the folder. */
export const pathInside = (folder: string, path: string) => below(folder, path)?.slice(1) ?? null;

export const folderOf = (path: string) => path.replace(/[/\\][^/\\]*$/, '');

/** A path is shown from the workspace if it lies there, else from `~`, else whole. */
export function shortenPath(path: string, userHome: string, workspacePath: string | null): string {
  if (path === userHome) return '~';
  const inWorkspace = workspacePath === userHome ? null : below(workspacePath, path);
  if (inWorkspace) return inWorkspace.slice(1);
  const inHome = below(userHome, path);
  return inHome ? `~${inHome}` : path;
}

/** The names that all the paths end in are cut off, which leaves what tells the paths apart. */
export function withoutCommonEnd(paths: readonly string[]): string[] {
  const names = paths.map((path) => path.split(/(?=[/\\])/));
  const [first = []] = names;
  const common = first.toReversed().findIndex((name, index) => names.some((other) => other.at(-1 - index) !== name));
  return names.map((parts) => parts.slice(0, Math.max(parts.length - Math.max(common, 0), 1)).join(''));
}
