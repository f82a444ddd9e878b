/** Each call resolves after a run that began no earlier than the call. At most one run waits behind a running one. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let queued: Promise<void> | undefined;
  const startQueued = (): Promise<void> => {
    queued = undefined;
    return run();
  };
  function run(): Promise<void> {
    if (running) return (queued ??= running.then(startQueued, startQueued));
    return (running = work().finally(() => (running = undefined)));
  }
  return run;
}
