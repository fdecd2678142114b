import { createContext } from 'react';

interface RowActions {
  /** The cards that the reader opened or closed. A row out of sight is not drawn, so it cannot hold this itself. */
  toggled: Record<number, boolean>;
  toggle: (id: number, isOpen: boolean) => void;
  /** The notice that offers Retry. */
  retryId: number | null;
  onRetry?: () => void;
  onShowContext?: (contextId: string) => void;
}

export const RowContext = createContext<RowActions>({ toggled: {}, toggle: () => {}, retryId: null });
