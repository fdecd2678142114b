import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from './Button.tsx';
import { Modal } from './Modal.tsx';
import './Sheet.css';

/** A sheet is a panel over the right side of the window. */
export function Sheet({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <Modal className="sheet floating" onClose={onClose}>
      <div className="view-header">
        <Dialog.Title className="grow truncate">{title}</Dialog.Title>
        <Dialog.Close asChild>
          <Button variant="quiet" icon={X} aria-label="Close" />
        </Dialog.Close>
      </div>
      {children}
    </Modal>
  );
}
