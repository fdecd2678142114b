import { isAnyDialogOpen } from '../state/dialogs.ts';

/** Work in a view starts at the first of these elements that it has. */
const FOCUS_TARGETS = ['main [data-first]', 'main .virtual-list', 'main h1'];

function focus(element: HTMLElement): void {
  if (element.tabIndex < 0) {
    element.tabIndex = -1;
    // If the element stayed focusable, it would catch clicks that are meant for text or a scrolling pane inside it.
    element.addEventListener('blur', () => element.removeAttribute('tabindex'), { once: true });
  }
  element.focus({ preventScroll: true });
}

/** When what has the focus leaves the page, the focus goes to the section that held it, or else into the view. */
export function keepFocus(): () => void {
  let last: { element: Element; section?: HTMLElement | null } | undefined;

  function remember({ target }: FocusEvent) {
    if (!(target instanceof Element)) return;
    // A dialog counts as part of the section that opened it.
    const section = target.closest<HTMLElement>('main section') ?? (isAnyDialogOpen() ? last?.section : null);
    last = { element: target, section };
  }

  const observer = new MutationObserver(() => {
    if (!last || last.element.isConnected || document.activeElement !== document.body) return;
    // An open dialog looks after the focus itself.
    if (isAnyDialogOpen()) return;
    const places = [last.section, ...FOCUS_TARGETS.map((selector) => document.querySelector<HTMLElement>(selector))];
    const place = places.find((one) => one?.isConnected);
    if (place) focus(place);
  });

  document.addEventListener('focusin', remember);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => {
    document.removeEventListener('focusin', remember);
    observer.disconnect();
  };
}
