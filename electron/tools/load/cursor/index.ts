import { FROM_DOCUMENTATION } from '../../../../shared/loading.ts';
import type { Loader } from '../loader.ts';

export const cursorLoader: Loader = {
  checkedAgainst: FROM_DOCUMENTATION,
  load: () => ({ entries: [], findings: [], trust: { isTrusted: null, reason: 'Its rules are not written yet.' } }),
};
