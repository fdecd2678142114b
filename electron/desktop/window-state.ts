import { readFileSync } from 'node:fs';
import { type BrowserWindow, type Rectangle, screen } from 'electron';
import { isViewId } from '../../shared/commands.ts';
import { writeAtomically } from '../fs/atomic-write.ts';

export interface WindowState {
  bounds?: Rectangle;
  isMaximized?: boolean;
  view?: string;
}

/** The screen that the window was on may be gone, or smaller. */
function ontoScreen(bounds: Rectangle): Rectangle {
  const area = screen.getDisplayMatching(bounds).workArea;
  const [width, height] = [Math.min(bounds.width, area.width), Math.min(bounds.height, area.height)];
  const x = Math.min(Math.max(bounds.x, area.x), area.x + area.width - width);
  const y = Math.min(Math.max(bounds.y, area.y), area.y + area.height - height);
  return { x, y, width, height };
}

export function readWindowState(file: string): WindowState {
  try {
    // No schema checks the file, since zod would then load before the window opens. Electron refuses bounds that are
    // not numbers.
    const { bounds, isMaximized, view = '' }: WindowState = JSON.parse(readFileSync(file, 'utf8'));
    return { bounds: bounds && ontoScreen(bounds), isMaximized, view: isViewId(view) ? view : undefined };
  } catch {
    // On a first run, or with a damaged file, the window opens with its defaults.
    return {};
  }
}

/** The page keeps its view in its address. */
export function viewOf(window: BrowserWindow): string | undefined {
  return window.webContents.getURL().split('#')[1];
}

export function saveWindowState(file: string, window: BrowserWindow): void {
  const view = viewOf(window);
  try {
    writeAtomically(
      file,
      JSON.stringify({ bounds: window.getNormalBounds(), isMaximized: window.isMaximized(), view }),
    );
  } catch {
    // A state that cannot be saved must not keep the window open.
  }
}
