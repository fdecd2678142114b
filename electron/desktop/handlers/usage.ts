import { DotdeckError } from '../../../shared/errors.ts';
import type { Context, HandlersOf } from './context.ts';

export function usageHandlers(_context: Context): HandlersOf<'usage'> {
  const unavailable = () => Promise.reject(new DotdeckError('unavailable', 'This is not available.'));
  return { 'usage.read': unavailable, 'usage.cancel': unavailable };
}
