import { DotdeckError } from '../../../shared/errors.ts';
import type { EditingService } from '../../editing/service.ts';
import type { Context, HandlersOf } from './context.ts';

export function switchHandlers(_context: Context, _editing: EditingService): HandlersOf<'switch'> {
  const unavailable = () => Promise.reject(new DotdeckError('unavailable', 'This is not available.'));
  return { 'switch.plan': unavailable };
}
