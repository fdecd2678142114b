import { useEffect, useState } from 'react';
import { request, succeeded } from '../state/bridge.ts';

/** The counts are estimates, and are null while they are made. `texts` must keep its identity between renders. */
export function useTokenCounts(texts: readonly string[]): number[] | null {
  const [result, setResult] = useState<{ texts: readonly string[]; counts: number[] } | null>(null);

  useEffect(() => {
    if (texts.length === 0) return;
    let isWanted = true;
    void request('cost.count', { texts: [...texts] }).then((reply) => {
      if (isWanted && succeeded(reply)) setResult({ texts, counts: reply.value });
    });
    return () => {
      isWanted = false;
    };
  }, [texts]);

  return result?.texts === texts ? result.counts : null;
}
