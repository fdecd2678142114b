import { Dialog } from 'radix-ui';
import { useState } from 'react';
import { useOpenDialog } from '../state/dialogs.ts';
import { useNavigation } from '../state/navigation.ts';
import './Modal.css';

interface ModalProps extends Dialog.DialogContentProps {
  isPalette?: boolean;
  onClose: () => void;
}

/**
 * The dialog is open for as long as it is mounted, and needs a `Dialog.Title`. When it closes, the focus goes back to
 * where it was, unless the dialog led to another view.
 */
export function Modal({ isPalette, onClose, ...content }: ModalProps) {
  useOpenDialog(isPalette ? 'palette' : 'modal');
  const [{ opener, visit }] = useState({ opener: document.activeElement, visit: useNavigation.getState().visit });

  function returnFocus() {
    if (opener instanceof HTMLElement && visit === useNavigation.getState().visit) opener.focus();
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content aria-describedby={undefined} onCloseAutoFocus={returnFocus} {...content} />
      </Dialog.Portal>
    </Dialog.Root>
  );
}
