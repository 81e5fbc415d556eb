// Bring a list back to where it was scrolled. The browser cannot, as the rows arrive too late.

import { lastScroll } from "./state.js";

/**
 * Restore and keep a list's scroll, once its rows are there. `routeOf` gives the list's address.
 */
export function keepScroll(name, routeOf, signal) {
  if (signal.aborted) return;
  const kept = lastScroll(name);
  if (kept.value?.route === routeOf()) scrollTo(0, kept.value.top);
  const note = () => kept.set({ route: routeOf(), top: scrollY });
  signal.addEventListener("abort", note);
  addEventListener("pagehide", note, { signal });
}
