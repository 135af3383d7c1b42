// The histogram of a material's wins or losses by length, with the current position marked.

import { colourName } from "./fen.js";
import { $, element, percent, plies, setChildren, setText, withCommas } from "./page.js";
import { turnIn } from "./state.js";

const SMALLEST_BAR = 4; // per cent of the height, so that a lone position can still be seen

const categoryOf = (distance) => (distance > 0 ? "win" : distance < 0 ? "loss" : "draw");

function describe(distance, count) {
  const result = distance ? `${categoryOf(distance)} in ${plies(Math.abs(distance))}` : "draw";
  return `${result}: ${withCommas(count)} ${count === 1 ? "position" : "positions"}`;
}

function bars(dtq, histogram, choose) {
  const sign = dtq < 0 ? -1 : 1;
  const longest = Math.max(...Object.keys(histogram).map((distance) => sign * distance));
  const distances = [];
  for (let length = sign > 0 ? 1 : 2; length <= longest; length += 2) distances.push(sign * length);
  if (histogram[0]) distances.push(0);

  const tallest = Math.log(Math.max(2, ...distances.map((distance) => histogram[distance] ?? 0)));
  const labelEvery = Math.ceil(distances.length / 10);
  return distances.map((distance, place) => {
    const count = histogram[distance] ?? 0;
    const label = describe(distance, count);
    const column = element("span", { class: categoryOf(distance) });
    column.style.height = count ? `${SMALLEST_BAR + ((100 - SMALLEST_BAR) * Math.log(count)) / tallest}%` : 0;
    const bar = element("button", { title: label, "aria-label": label, "data-dtq": distance }, column);
    bar.dataset.tick = !distance ? "draw" : place % labelEvery ? "" : Math.abs(distance);
    bar.setAttribute("aria-current", distance === dtq);
    return Object.assign(bar, { disabled: !count, tabIndex: distance === dtq ? 0 : -1, onclick: () => choose(distance) });
  });
}

// The options of the list below the bars: wins, the draw, then losses, each with the shortest first.
function lengths(dtq, histogram) {
  const order = (a, b) => Math.sign(b) - Math.sign(a) || Math.abs(a) - Math.abs(b);
  const distances = Object.keys(histogram).map(Number).sort(order);
  return distances.map((distance) => new Option(describe(distance, histogram[distance]), distance, false, distance === dtq));
}

export function drawHistogram({ analysis, distribution, isLoading }, choose) {
  // While the next position loads, the card is invisible but keeps its place.
  if (!isLoading) $("#distribution").hidden = !distribution;
  $("#distribution").style.visibility = distribution ? "" : "hidden";
  const sources = [analysis, distribution];
  setChildren("#bars", sources, () => (distribution ? bars(analysis.dtq, distribution.histogram, choose) : []));
  if (!distribution) return;
  const { material, fen, dtq } = analysis;
  const { histogram, positions, wins, draws, losses } = distribution;
  setChildren("#distance", sources, () => lengths(dtq, histogram));
  setText("#distribution-title", `${material}, ${colourName(turnIn(fen))} to move: ${dtq < 0 ? "losses" : "wins"} by plies`);
  setText(
    "#distribution-note",
    `${withCommas(positions)} positions: ${percent(wins, positions)} won, ${percent(draws, positions)} drawn, ` +
      `${percent(losses, positions)} lost. The scale is logarithmic, and ▼ marks this position. Choose a bar or a length to load another.`,
  );
}
