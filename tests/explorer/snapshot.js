// All that the board page shows at one instant.
() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility({ visibilityProperty: true }));
  const text = (selector) => all(selector)[0]?.textContent ?? "";
  const words = (selector) => all(selector).map((node) => node.textContent.split(" ").at(-1));
  return {
    address: Object.fromEntries(new URLSearchParams(location.search)),
    fen: history.state.fen,
    start: history.state.played[0]?.from ?? history.state.fen,
    pieces: Object.fromEntries(all("#board button").map(({ dataset }) => [dataset.item, dataset.piece])),
    moving: document.querySelector("#board").ariaBusy === "true",
    verdict: text("#verdict"),
    source: text("#source"),
    game: text("#game"),
    listed: text("#games") && Number(all("#games [aria-current]")[0]?.value ?? 0),
    played: words("#played button").slice(1),
    line: words("#line button"),
    moves: all("#moves button").map(({ dataset }) => dataset.uci),
    histogram: text("#distribution-title"),
    marked: all("#bars [aria-current=true]").map(({ dataset }) => Number(dataset.dtq)),
    promoting: all("#promotion").length > 0,
  };
}
