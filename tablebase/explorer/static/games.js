// The pasted games: their answers and their list.

import { $, element, selectByClick, setChildren, setText, withCommas } from "./page.js";
import { pastedFile } from "./pasted.js";

// An answer is true, false, null if the search ran out of time, or undefined until it arrives.
export const answerWord = (answer) => (answer === undefined ? "…" : answer === null ? "unknown" : answer ? "YES" : "NO");

// The answer for the limit m that follows from the analysis of a game's position.
export function answerFrom({ category, dtq, searched_plies }, m) {
  if (category !== "unknown") return category === "win" && dtq <= m;
  return searched_plies >= (m % 2 ? m : m - 1) ? false : null; // White wins only on odd plies
}

// Each request brings the answers to the next few games, so this asks until it has them all.
export function gatherGames({ pasted, game, played }, analysis, folder, replies) {
  const file = pastedFile(pasted);
  const analysed = game && analysis && !played.length ? answerFrom(analysis, game.m) : undefined;
  let reply = file ? replies.get("read", {}, { body: file.text }) : {};
  const games = reply.value?.games;
  if (!games) return { answer: analysed, reply };

  const { answers } = file;
  if (folder.value && folder.version !== file.folderVersion) {
    // Other tables may settle the games that are unknown.
    for (const index in answers) if (answers[index] === null) delete answers[index];
    file.folderVersion = folder.version;
  }
  // The list and the board search separately, and either may find an answer that the other did not.
  if (game?.number && typeof analysed === "boolean") answers[game.number - 1] = analysed;
  const damaged = [];
  for (let skip = 0; skip < games.length && reply.value; skip++) {
    if (skip in answers) continue;
    reply = replies.get("answers", { skip, keep_going: 1 }, { body: file.text });
    reply.value?.answers.forEach((answer, place) => (answers[skip + place] ??= answer));
    damaged.push(...(reply.value?.damaged_tables ?? []));
  }
  const listed = game?.number ? answers[game.number - 1] : undefined;
  return { games, answers, damaged, answer: listed === undefined ? analysed : listed, reply };
}

let mistake; // the `text` that was last refused for a mistake in a game, and that game's `number`

export function noteMistake(text, error) {
  const number = Number(error.match(/\bline \d+\W+game (\d+)/)?.[1]);
  if (number) mistake = { text, number };
}

// A file may be mended in an editor and pasted again, so it is known by its first or its last third.
function isEditOf(original, text) {
  const third = Math.ceil(original.length / 3);
  return text.startsWith(original.slice(0, third)) || text.endsWith(original.slice(-third));
}

// After an edit, the user wants the game that was mended, or the first that changed, or else the same one.
export function gameToOpen(text, games, current, listed = []) {
  const mended = mistake && isEditOf(mistake.text, text) && Math.min(mistake.number, games.length);
  mistake = null;
  const changed = games.findIndex(({ fen, m }, index) => fen !== listed[index]?.fen || m !== listed[index].m);
  return mended || changed + 1 || Math.min(current, games.length);
}

// The list is made of buttons, because a <select> scrolls back to its choice when an option changes.
const list = $("#games");

export function drawGames({ game }, { games = [], answers }) {
  const counts = new Map(["YES", "NO", "unknown", "…"].map((word) => [word, 0]));
  setChildren("#games", [games], () => games.map((_, index) => element("button", { value: index + 1, tabindex: -1 })));
  [...list.children].forEach((row, index) => {
    const word = answerWord(answers[index]);
    const text = `Game ${index + 1}, m = ${games[index].m}: ${word}`;
    if (row.textContent !== text) row.textContent = text;
    counts.set(word, counts.get(word) + 1);
  });
  list.hidden = games.length < 2;
  $("#game-number").max = games.length;
  markCurrent(list.children[game?.number - 1]);
  const parts = [...counts].filter(([, count]) => count).map(([word, count]) => `${withCommas(count)} ${word.replace("…", "to come")}`);
  setText("#games-count", !list.hidden && `${withCommas(games.length)} games: ${parts.join(", ")}`);
}

// Scrolls only when another game is opened, and at all other times leaves the list to the user.
function markCurrent(row) {
  const previous = list.querySelector("[aria-current]");
  if (row === previous) return;
  previous?.removeAttribute("aria-current");
  if (!row) return;
  row.setAttribute("aria-current", true);
  $("#game-number").value = row.value;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
  list.scrollLeft = Math.min(row.offsetLeft, Math.max(list.scrollLeft, row.offsetLeft + row.offsetWidth - list.clientWidth));
}

// `open` is called with the number of the game that the user chooses, counting from 1.
export function watchGames(open) {
  list.onclick = ({ target }) => target.value && open(Number(target.value));
  list.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const number = Number(list.querySelector("[aria-current]")?.value ?? 0) + step;
    list.focus({ preventScroll: true });
    if (list.children[number - 1]) open(number);
  };
  // The number is selected whenever the user may type the next, which then replaces it.
  const field = $("#game-number");
  field.onfocus = field.oninvalid = () => field.select();
  field.onmousedown = (event) => document.activeElement === field || selectByClick(event);
  $("#go-to-game").onsubmit = (event) => {
    event.preventDefault();
    open(field.valueAsNumber);
    if (document.activeElement === field) field.select();
  };
}
