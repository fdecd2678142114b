import type { Page } from '@playwright/test';

/**
 * The result names what is cut off with no ellipsis, scrolls sideways, spills over its box, or lies outside the window.
 */
export function overflows(page: Page) {
  return page.evaluate(() => {
    const top = [...document.querySelectorAll('[role=dialog], [role=alertdialog]')].at(-1) ?? document.body;
    // Code keeps its lines and scrolls, fields scroll by themselves, and the rest is for screen readers.
    const exempt = 'pre, table, .cm-editor, input, textarea, select, svg, .visually-hidden, [cmdk-label]';
    const isElided = (element: Element | null) =>
      element !== null && (getComputedStyle(element).textOverflow === 'ellipsis' || isElided(element.parentElement));

    function faultOf(element: Element) {
      const { left, right, width, bottom } = element.getBoundingClientRect();
      if (width <= 1 || element.closest(exempt) || !element.checkVisibility() || isElided(element.parentElement))
        return;
      if (left < 0 || right > innerWidth || (element === top && bottom > innerHeight)) return 'outside the window';
      if (element.scrollWidth > element.clientWidth + 1 && !isElided(element)) return 'too wide';
      const { overflowY, webkitLineClamp } = getComputedStyle(element);
      const isCut = /hidden|clip/.test(overflowY) && webkitLineClamp === 'none';
      const isFixedHeight = element.matches('button, [role=option], [role=row], .view-header');
      if ((isCut || isFixedHeight) && element.scrollHeight > element.clientHeight + 1) return 'too tall';
    }

    return [top, ...top.querySelectorAll('*')].flatMap((element) => {
      const fault = faultOf(element);
      return fault ? `${fault}: ${element.outerHTML.slice(0, 120)}` : [];
    });
  });
}
