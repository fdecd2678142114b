import { type ReactNode, useId } from 'react';
import './Layout.css';

export function ViewHeader({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="view-header">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

/** A page is a scrolling column of sections. */
export function Page({ children }: { children: ReactNode }) {
  return (
    <div className="page">
      <div className="page-column">{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  /** A section inside another has the lower heading. */
  heading?: 'h2' | 'h3';
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, heading: Heading = 'h2', aside, children }: SectionProps) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="inline">
        <Heading id={id} className="grow">
          {title}
        </Heading>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** The view has a list, and beside it the details of what is selected. */
export function SplitView({
  children,
  detail,
  narrowList,
  wideList,
}: {
  children: ReactNode;
  detail: ReactNode;
  narrowList?: boolean;
  wideList?: boolean;
}) {
  return (
    <div className="split" data-narrow-list={narrowList} data-wide-list={wideList}>
      <div className="split-list">{children}</div>
      <section className="split-detail" aria-label="Details">
        {detail}
      </section>
    </div>
  );
}
