// What a tab keeps across reloads: the tokens that name its work on the server, and a backup.

// A greeting can get lost, so the server may know the tab by a token before the last.
const TOKENS = 6;

let hasBeenDrawn = false;

/** @param {string} name */
function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`uq-${name}`) ?? "null");
  } catch {
    return null; // storage is switched off
  }
}

/** Whether there was room. @param {string} name @param {unknown} value */
function keep(name, value) {
  try {
    sessionStorage.setItem(`uq-${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// A new token each time, so that a duplicated tab goes its own way.
export function hello() {
  const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const earlier = recall("tokens") ?? [];
  keep("tokens", [token, ...earlier].slice(0, TOKENS));
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const carriesOn = hasBeenDrawn || visit.type === "reload" || location.search === recall("query");
  const backup = recall("backup") ?? [];
  return { token, earlier, carriesOn, wasOpen: hasBeenDrawn, query: location.search, backup };
}

/** @param {PageData} page */
export function remember({ query, backup }) {
  hasBeenDrawn = true;
  // In place: Streamlit's own way would add every change to the Back button's list.
  if (query !== location.search) history.replaceState(history.state, "", location.pathname + query);
  keep("query", query);
  for (let count = backup.length; count >= 0; count--) {
    if (keep("backup", backup.slice(0, count))) break;
  }
}
