// What both pages use: elements, the JSON routes, the theme and the notice about missing tables.

export const $ = (selector) => document.querySelector(selector);

// Children that are strings become text, never markup.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export async function ask(route, parameters = {}, options = {}) {
  let response;
  try {
    response = await fetch(`/api/${route}?${new URLSearchParams(parameters)}`, options);
  } catch {
    throw new Error("The server does not answer. Is tb serve still running?");
  }
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export const addressOf = (fen) => `/?fen=${encodeURIComponent(fen.replace(" ", "_")).replaceAll("%2F", "/")}`;
export const plies = (count) => `${count} ${count === 1 ? "ply" : "plies"}`;
export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
export const grouped = (number) => number.toLocaleString("en");

export async function startPage() {
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  $("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = localStorage.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  };
  const folder = await ask("folder").catch(() => ({ materials: [], build_command: "tb build" }));
  $("#no-tables code").textContent = folder.build_command;
  $("#no-tables").hidden = folder.materials.length > 0;
}
