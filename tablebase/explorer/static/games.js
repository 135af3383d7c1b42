// The pasted games: their answers and their list.

import { $, fill, grouped, say } from "./page.js";

// An answer is true, false, null if the search left it open, or undefined until it has come.
export const answerWord = (answer) => (answer === undefined ? "…" : answer === null ? "unknown" : answer ? "YES" : "NO");

function answerFrom({ dtq, searched_plies }, m) {
  if (dtq !== null) return dtq > 0 && dtq <= m;
  return searched_plies >= (m % 2 ? m : m - 1) ? false : null; // White wins only on odd plies
}

// The server answers as many games at a time as it can in a moment.
export function gatherGames({ pasted: body, game, trail }, analysis, replies) {
  let reply = body ? replies.get("read", {}, { body }) : {};
  const games = reply.value?.games;
  let answers = [];
  while (reply.value && answers.length < games.length) {
    reply = replies.get("answers", { skip: answers.length }, { body });
    answers = answers.concat(reply.value?.answers ?? []);
  }
  // Either search may settle what the other did not.
  let answer = game?.number ? answers[game.number - 1] : undefined;
  if (game && analysis && !trail.length) answer ??= answerFrom(analysis, game.m);
  if (game?.number) answers[game.number - 1] = answer;
  return { games, answers, answer, error: reply.error };
}

export function drawGames({ game }, { games = [], answers }) {
  const list = $("#games");
  const counts = new Map(["YES", "NO", "unknown", "…"].map((word) => [word, 0]));
  fill("#games", [games], () => games.map(() => new Option()));
  [...list.options].forEach((option, place) => {
    const word = answerWord(answers[place]);
    const text = `Game ${place + 1}, m = ${games[place].m}: ${word}`;
    if (option.text !== text) option.text = text;
    counts.set(word, counts.get(word) + 1);
  });
  list.hidden = games.length < 2;
  list.selectedIndex = (game?.number ?? 0) - 1;
  const parts = [...counts].filter(([, count]) => count).map(([word, count]) => `${grouped(count)} ${word.replace("…", "to come")}`);
  say("#games-count", !list.hidden && `${grouped(games.length)} games: ${parts.join(", ")}`);
}
