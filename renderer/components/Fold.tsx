import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import './Fold.css';

interface FoldProps {
  title: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** The children are drawn only while the fold is open. */
export function Fold({ title, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        <span>{title}</span>
      </summary>
      {isOpen && children}
    </details>
  );
}
