import { useEffect, useState } from 'react';
import { showError } from '../state/toasts.ts';

/** The tokenizer's tables are large, so its worker ends once nothing has been counted for this long. */
const IDLE_MS = 10_000;

let worker: Worker | undefined;
let idleTimer: number | undefined;
/** The worker answers in the order that it was asked. */
const waiting: ((counts: number[]) => void)[] = [];

function endWorker() {
  worker?.terminate();
  worker = undefined;
  waiting.length = 0;
}

function startWorker(): Worker {
  const started = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  started.onmessage = ({ data }: MessageEvent<number[]>) => {
    waiting.shift()?.(data);
    if (waiting.length === 0) idleTimer = window.setTimeout(endWorker, IDLE_MS);
  };
  started.onerror = () => {
    endWorker();
    showError('Tokens could not be counted.');
  };
  return started;
}

/** The counts are estimates, and are null while they are made. `texts` must keep its identity between renders. */
export function useTokenCounts(texts: readonly string[]): number[] | null {
  const [result, setResult] = useState<{ texts: readonly string[]; counts: number[] } | null>(null);

  useEffect(() => {
    if (texts.length === 0) return;
    window.clearTimeout(idleTimer);
    worker ??= startWorker();
    waiting.push((counts) => setResult({ texts, counts }));
    worker.postMessage(texts);
  }, [texts]);

  return result?.texts === texts ? result.counts : null;
}
