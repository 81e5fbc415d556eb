// The address says which page is shown, and where on it the user is.

import { lastList } from "./state.js";

/** A route with those of `query` that have a value. */
export function routeTo(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return `#${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export const listRoute = () => lastList.value ?? "#/";

/** Go to another page. The promise resolves once the present page is gone, with its buttons. */
export function go(route) {
  if (location.hash === route) return Promise.resolve();
  location.hash = route;
  return new Promise((arrive) => addEventListener("hashchange", arrive, { once: true }));
}

/** Note a place on the present page, unless the user has left it. Back skips such places. */
export function noteInAddress(signal, route) {
  if (!signal.aborted && location.hash.split("?")[0] === route.split("?")[0])
    history.replaceState(history.state, "", route);
}
