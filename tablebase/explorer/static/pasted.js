// Stores each pasted game file once, with its answers, under a short key. History entries hold only
// the key, because Safari limits their total size.

const PREFIX = "games-";
const storedKeys = () => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
const files = new Map(storedKeys().map((key) => [key, JSON.parse(sessionStorage[key])]));

// Returns { text, answers }, or undefined if there is no key or its file did not survive a reload.
export const pastedFile = (key) => files.get(key);

export function storePasted(text) {
  const key = [...files.keys()].find((each) => files.get(each).text === text) ?? PREFIX + Math.random().toString(36).slice(2);
  if (!files.has(key)) files.set(key, { text, answers: {} });
  saveInTab(key, files.get(key));
  return key;
}

// The tab's storage holds a few megabytes. When it is full, other files make room.
export function saveInTab(key, value) {
  try {
    sessionStorage[key] = JSON.stringify(value);
  } catch {
    const other = storedKeys().findLast((each) => each !== key);
    if (!other) return;
    sessionStorage.removeItem(other);
    saveInTab(key, value);
  }
}

addEventListener("pagehide", () => storedKeys().forEach((key) => key in sessionStorage && saveInTab(key, files.get(key))));
