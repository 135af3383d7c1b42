// Keeps a page's state in the browser's history, and the part that can be shared in its address.

const RETRY_MS = 1000;
let retry;

// A link without parameters, as in the header, leads back to where this tab left the page.
export function recall(fromParameters) {
  const left = !location.search && sessionStorage[location.pathname];
  return { ...fromParameters(new URLSearchParams(location.search)), ...(history.state ?? (left && JSON.parse(left))) };
}

// Parameters that are empty, false or null are left out.
export function addressOf(path, parameters) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query ? `${path}?${query.replaceAll("%2F", "/")}` : path;
}

export function record(state, parameters, { replace }) {
  const saved = JSON.stringify(state);
  clearTimeout(retry);
  try {
    history[replace ? "replaceState" : "pushState"](state, "", addressOf(location.pathname, parameters));
    sessionStorage[location.pathname] = saved;
  } catch {
    // Browsers refuse a flood of changes, as from a key held down: some by throwing, some in silence.
  }
  if (JSON.stringify(history.state) !== saved) retry = setTimeout(record, RETRY_MS, state, parameters, { replace });
}
