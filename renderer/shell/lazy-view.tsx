import { type ComponentType, useEffect, useState } from 'react';

export type LazyView<Props> = ComponentType<Props> & { preload?(): Promise<unknown> };

/**
 * A view loads as with React's `lazy`, but without Suspense, which holds back whatever follows a fallback for 300 ms.
 */
export function lazyView<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): LazyView<Props> {
  let Loaded: ComponentType<Props> | undefined;
  const preload = async () => {
    Loaded ??= (await load()).default;
  };

  function View(props: Props) {
    const [attempt, setAttempt] = useState<{ error?: unknown }>({});
    const isLoaded = Loaded !== undefined;
    useEffect(() => {
      if (!isLoaded)
        preload().then(
          () => setAttempt({}),
          (error) => setAttempt({ error }),
        );
    }, [isLoaded]);
    if (attempt.error) throw attempt.error;
    return Loaded ? <Loaded {...props} /> : null;
  }
  return Object.assign(View, { preload });
}
