import { useEffect, useState } from 'react';
import type { Input, Output, Reply } from '../../shared/ipc.ts';
import { request } from '../state/bridge.ts';
import { type Draft, dropSavedDraft, saveDraft } from '../state/editing.ts';
import { useLoaded } from '../state/queries.ts';

/** A check holds the answer for `text`, which may be a few keystrokes old. */
export interface Check {
  text: string;
  reply: Reply<Output<'edit.check'>>;
}

const PAUSE_MS = 250;

/** The text is checked whenever the typing pauses. The result is null until the first check has been answered. */
export function useCheck(workspaceId: string, path: string, typed: string | undefined): Check | null {
  const [text, setText] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setText(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const check = async (input: Input<'edit.check'>) => ({ text: input.text, reply: await request('edit.check', input) });
  return useLoaded('edit.check', text === undefined ? null : { workspaceId, path, text }, check, {
    keepsPrevious: true,
  }).data;
}

export interface EditedFile {
  workspaceId: string;
  path: string;
  /** This draft was unsaved when the window last closed. */
  draft?: Draft;
}

/** The draft follows the file until the user edits it. */
export function useDraft({ workspaceId, path, draft: kept }: EditedFile, onDisk: Draft['base'] | undefined) {
  const [draft, setDraft] = useState(kept);
  const isEdited = draft !== undefined && draft.text !== draft.base.text;
  const isFollowing = !isEdited || draft.text === onDisk?.text;
  if (onDisk && isFollowing && draft?.base.revision !== onDisk.revision) setDraft({ base: onDisk, text: onDisk.text });
  useEffect(() => {
    if (isEdited) saveDraft({ workspaceId, path, draft });
    else dropSavedDraft();
  }, [workspaceId, path, draft, isEdited]);
  return { draft, isEdited, setDraft };
}
