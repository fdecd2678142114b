import { AlertDialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { useState } from 'react';
import { useOpenDialog } from '../state/dialogs.ts';
import { Button, ConsentButton } from './Button.tsx';
import './Confirm.css';

interface QuestionProps {
  title: string;
  cancel?: string;
  /** The last answer is the main one. */
  answers: { label: string; run: () => unknown }[];
  /** The answers record that the user agrees, so Enter gives none of them. */
  isConsent?: boolean;
  children: ReactNode;
}

/** The question opens with the focus on Cancel, so that a stray Enter never agrees. */
function Question({ title, cancel = 'Cancel', answers, isConsent, children }: QuestionProps) {
  const Answer = isConsent ? ConsentButton : Button;
  return (
    <AlertDialog.Portal>
      <AlertDialog.Overlay className="scrim" />
      <AlertDialog.Content className="confirm floating">
        <AlertDialog.Title>{title}</AlertDialog.Title>
        <AlertDialog.Description asChild>
          <div className="stack">{children}</div>
        </AlertDialog.Description>
        <div className="inline">
          <AlertDialog.Cancel asChild>
            <Button>{cancel}</Button>
          </AlertDialog.Cancel>
          {answers.map(({ label, run }, index) => (
            <AlertDialog.Action key={label} asChild>
              <Answer variant={index === answers.length - 1 ? 'primary' : 'plain'} onClick={() => run()}>
                {label}
              </Answer>
            </AlertDialog.Action>
          ))}
        </div>
      </AlertDialog.Content>
    </AlertDialog.Portal>
  );
}

interface ConfirmProps {
  trigger: ReactNode;
  title: string;
  action: string;
  onConfirm: () => void;
  children: ReactNode;
}

/** The `trigger` button opens the question. */
export function Confirm({ trigger, title, action, onConfirm, children }: ConfirmProps) {
  const [isOpen, setOpen] = useState(false);
  useOpenDialog('modal', isOpen);
  return (
    <AlertDialog.Root open={isOpen} onOpenChange={setOpen}>
      <AlertDialog.Trigger asChild>{trigger}</AlertDialog.Trigger>
      <Question title={title} answers={[{ label: action, run: onConfirm }]}>
        {children}
      </Question>
    </AlertDialog.Root>
  );
}

/** The question is open for as long as it is mounted. */
export function ConfirmDialog({ onClose, ...question }: QuestionProps & { onClose: () => void }) {
  useOpenDialog('modal');
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <Question {...question} />
    </AlertDialog.Root>
  );
}
