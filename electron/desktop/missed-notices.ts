import type { MissedNotice } from '../../shared/ipc.ts';

/** The notifications that the system did not show, which the window shows in their place. There is one to a subject. */
export class MissedNotices {
  readonly #bySubject = new Map<string, { notice: MissedNotice; onClick: () => void }>();
  readonly #onChange: (count: number) => void;

  constructor(onChange: (count: number) => void) {
    this.#onChange = onChange;
  }

  /** The latest first. */
  list(): MissedNotice[] {
    return [...this.#bySubject.values()].map(({ notice }) => notice).reverse();
  }

  add(notice: MissedNotice, onClick: () => void): void {
    this.#bySubject.delete(notice.subject);
    this.#bySubject.set(notice.subject, { notice, onClick });
    this.#onChange(this.#bySubject.size);
  }

  remove(subject: string): void {
    if (this.#bySubject.delete(subject)) this.#onChange(this.#bySubject.size);
  }

  open(subject: string): void {
    this.#bySubject.get(subject)?.onClick();
    this.remove(subject);
  }
}
