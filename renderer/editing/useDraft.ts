import { useEffect, useState } from 'react';
import type { Output, Reply } from '../../shared/ipc.ts';
import { bridge } from '../state/bridge.ts';
import { type Draft, dropKeptDraft, keepDraft } from '../state/editing.ts';

/** The answer for `text`, which may be a few keystrokes old. */
export interface Check {
  text: string;
  reply: Reply<Output<'edit.check'>>;
}

const PAUSE_MS = 250;

/** Checks a text whenever the typing pauses, and again when `version` changes. */
export function useCheck(
  workspaceId: string,
  path: string,
  text: string | undefined,
  version: unknown,
): Check | undefined {
  const [check, setCheck] = useState<Check>();
  useEffect(() => {
    if (text === undefined) return;
    let isLatest = true;
    const timer = setTimeout(async () => {
      const reply = await bridge.request('edit.check', { workspaceId, path, text });
      if (isLatest) setCheck({ text, reply });
    }, PAUSE_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [workspaceId, path, text, version]);
  return check;
}

export interface EditedFile {
  workspaceId: string;
  path: string;
  /** What was unsaved when the window last closed. */
  draft?: Draft;
}

/** It follows the file until it is edited. */
export function useDraft({ workspaceId, path, draft: kept }: EditedFile, onDisk: Draft['base'] | undefined) {
  const [draft, setDraft] = useState(kept);
  const isEdited = draft !== undefined && draft.text !== draft.base.text;
  const isFollowing = !isEdited || draft.text === onDisk?.text;
  if (onDisk && isFollowing && draft?.base.revision !== onDisk.revision) setDraft({ base: onDisk, text: onDisk.text });
  useEffect(() => {
    if (isEdited) keepDraft({ workspaceId, path, draft });
    else dropKeptDraft();
  }, [workspaceId, path, draft, isEdited]);
  return { draft, isEdited, setDraft };
}
