import { DotdeckError } from '../../../shared/errors.ts';
import type { Context, HandlersOf } from './context.ts';

export function costHandlers(_context: Context): HandlersOf<'cost'> {
  const unavailable = () => Promise.reject(new DotdeckError('unavailable', 'This is not available.'));
  return {
    'cost.read': unavailable,
    'cost.saving': unavailable,
    'cost.measure': unavailable,
    'cost.cancel': unavailable,
  };
}
