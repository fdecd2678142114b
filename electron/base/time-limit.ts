import vm from 'node:vm';

let context: vm.Context | undefined;
let call: vm.Script | undefined;

/**
 * A regular expression can backtrack for hours, and only the time-out of `vm` can break into one. The result is
 * undefined if the work took too long.
 */
export function runInTime<Value>(limitMs: number, work: () => Value): { value: Value } | undefined {
  context ??= vm.createContext();
  call ??= new vm.Script('work()');
  context.work = work;
  try {
    return { value: call.runInContext(context, { timeout: limitMs }) };
  } catch (error) {
    // The time-out is an Error of the other context.
    if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  } finally {
    context.work = undefined;
  }
}
