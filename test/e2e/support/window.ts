import { AxeBuilder } from '@axe-core/playwright';
import type { Locator, Page } from '@playwright/test';

export function showView(page: Page, name: string) {
  return page.getByRole('navigation').getByRole('button', { name }).click();
}

export const switcher = (page: Page) => page.getByRole('button', { name: /^Workspace: / });
export const details = (page: Page) => page.getByRole('region', { name: 'Details' });

/** The locator finds a grid's row by its name. */
export function rowOf(page: Page, id: string) {
  return page.getByRole('row').filter({ has: page.getByRole('rowheader').getByText(id, { exact: true }) });
}

/** In Layers, these are a row's cells for the tools or, viewed as Dotdeck, for the layers that hold an entry. */
export function stateCells(page: Page, id: string) {
  return rowOf(page, id).locator('[role=gridcell]:not([data-column=tokens], [data-column=uses])');
}

export async function axeViolations(page: Page) {
  // Sending axe again, or describing what passed, would take longer than the checks.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
  const axe = new AxeBuilder({ page, axeSource }).options({ resultTypes: ['violations'] });
  // The default mode opens a second page, which Electron does not allow.
  const { violations } = await axe.setLegacyMode().analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export const viewAs = (page: Page, label: string) => page.getByLabel('View as').selectOption({ label });
