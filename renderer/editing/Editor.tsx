import { closeSearchPanel } from '@codemirror/search';
import type { EditorView } from '@codemirror/view';
import { FileX } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useRef } from 'react';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { EmptyState, Loading, Notice } from '../components/Feedback.tsx';
import { Modal } from '../components/Modal.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { useApp } from '../state/app.ts';
import { closePanel } from '../state/editing.ts';
import { proposeEdit } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { CheckResults } from './CheckResults.tsx';
import { CodeEditor, goToLine } from './CodeEditor.tsx';
import { Conflict } from './Conflict.tsx';
import { type EditedFile, useCheck, useDraft } from './useDraft.ts';
import './Editor.css';

export default function Editor({ line, ...file }: EditedFile & { line?: number }) {
  const { workspaceId, path } = file;
  const view = useRef<EditorView>(null);
  const closeButton = useRef<HTMLButtonElement>(null);
  const opened = useReply('edit.open', { workspaceId, path });
  const onDisk = opened?.ok ? opened.value : undefined;
  const { draft, isEdited, setDraft } = useDraft(file, onDisk);
  const check = useCheck(workspaceId, path, draft?.text);
  const isBehind = draft && onDisk && onDisk.revision !== draft.base.revision;
  const isGone = opened?.ok === false && opened.code === 'file_gone';
  const canSave = draft && (isEdited || isGone) && !isBehind;
  const modifier = useApp(({ platform }) => (platform === 'darwin' ? '⌘' : 'Ctrl+'));

  async function save() {
    if (!canSave) return;
    const edit = { type: 'text', path, revision: isGone ? '' : draft.base.revision, text: draft.text } as const;
    if (await proposeEdit(edit, workspaceId)) closePanel();
  }

  function leave() {
    if (!view.current || !closeSearchPanel(view.current)) closeButton.current?.click();
  }

  return (
    <Modal
      className="editor floating"
      onClose={leave}
      onInteractOutside={(event) => event.preventDefault()}
      onKeyDown={(event) => {
        if (event.key.toLowerCase() !== 's' || !(event.ctrlKey || event.metaKey) || event.altKey) return;
        event.preventDefault();
        void save();
      }}
    >
      <div className="view-header">
        <Dialog.Title>Edit</Dialog.Title>
        <span className="grow">
          <PathLabel path={path} />
        </span>
        {isEdited && <span className="number">Unsaved</span>}
        {isEdited ? (
          <Confirm
            trigger={<Button ref={closeButton}>Close</Button>}
            title="Discard your edits?"
            action="Discard"
            onConfirm={closePanel}
          >
            <p>They have not been saved.</p>
          </Confirm>
        ) : (
          <Button ref={closeButton} onClick={closePanel}>
            Close
          </Button>
        )}
        <Button variant="primary" title={`${modifier}S`} disabled={!canSave} onClick={save}>
          {isGone && draft ? 'Write it again…' : 'Save…'}
        </Button>
      </div>
      {draft && draft === file.draft && !isBehind && (
        <Notice severity="info">These edits were unsaved when the window closed.</Notice>
      )}
      {draft && isGone && (
        <Notice severity="warning">
          <strong>This file is no longer there.</strong> It, or a folder above it, was moved, renamed or deleted. Your
          text is kept here, and you can write it again in the old place.
        </Notice>
      )}
      {draft && !isGone && opened?.ok === false && <Notice severity="error">{opened.message}</Notice>}
      {isBehind && (
        <Conflict
          path={path}
          base={draft.base.text}
          mine={draft.text}
          theirs={onDisk.text}
          onResolve={(text) => {
            setDraft({ base: onDisk, text });
            view.current?.focus();
          }}
        />
      )}
      {draft ? (
        <div className="editor-panes">
          <CodeEditor
            viewRef={view}
            {...{ path, line, check }}
            text={draft.text}
            onChange={(text) => setDraft({ ...draft, text })}
          />
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
          <div className="editor-results" tabIndex={0}>
            <CheckResults path={path} check={check} onShowLine={(at) => view.current && goToLine(view.current, at)} />
          </div>
        </div>
      ) : opened?.ok === false ? (
        <EmptyState icon={FileX} title="This file cannot be edited">
          {opened.message}
        </EmptyState>
      ) : (
        <Loading />
      )}
    </Modal>
  );
}
