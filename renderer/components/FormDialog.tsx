import { Dialog } from 'radix-ui';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { Modal } from './Modal.tsx';

interface FormDialogProps {
  title: string;
  isNarrow?: boolean;
  /** A dirty dialog holds typing that closing would lose, so Escape does not close it. */
  isDirty?: boolean;
  onClose: () => void;
  onSubmit: () => void;
  /** The footer stays in sight while the rest scrolls. */
  footer: ReactNode;
  children: ReactNode;
}

/** Ctrl/Cmd-Enter submits the dialog. It opens with the focus on no button, so that a stray Enter never agrees. */
export function FormDialog({ title, isNarrow, isDirty, onClose, onSubmit, footer, children }: FormDialogProps) {
  const body = useRef<HTMLDivElement>(null);

  function submitOnShortcut(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
  }

  return (
    <Modal
      className="dialog floating"
      data-narrow={isNarrow}
      onEscapeKeyDown={(event) => isDirty && event.preventDefault()}
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        (body.current?.querySelector<HTMLElement>('[data-first]') ?? body.current)?.focus();
      }}
    >
      <form
        onKeyDown={submitOnShortcut}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div className="dialog-head">
          <Dialog.Title className="truncate" title={title}>
            {title}
          </Dialog.Title>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
        <div ref={body} className="dialog-body" tabIndex={0}>
          {children}
        </div>
        <div className="dialog-footer stack">{footer}</div>
      </form>
    </Modal>
  );
}
