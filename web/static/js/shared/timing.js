// Waiting, repeating, and keeping answers in order.

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** Do `work` now, and then at intervals while the tab is visible, until `signal` aborts. */
export async function repeat(signal, milliseconds, work) {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    if (isFirst || !document.hidden) await work();
    await sleep(milliseconds);
  }
}

/** Wrap `work` so that a new call aborts the one before. `work` gets its own signal first. */
export function newestOnly(signal, work) {
  let call = new AbortController();
  signal.addEventListener("abort", () => call.abort());
  return async (...given) => {
    signal.throwIfAborted();
    call.abort();
    const mine = (call = new AbortController()).signal;
    const result = await work(mine, ...given);
    mine.throwIfAborted();
    return result;
  };
}

export const isAbort = (error) => error?.name === "AbortError";

/** A function that runs each action that it is given, once those before it have ended. */
export function queue() {
  let last = Promise.resolve();
  return async (action) => {
    const mine = last.then(action);
    last = mine.catch(() => {});
    return await mine;
  };
}
