// The lengths of a material's wins, or of its losses, with one position's place among them.

import { colourName } from "./fen.js";
import { $, element, grouped, percent, plies } from "./shared.js";

const SMALLEST_BAR = 4; // per cent of the height, so that a lone position can still be seen

export function drawHistogram({ material, turn, dtq }, distribution, onChoose) {
  const { histogram, positions, wins, draws, losses } = distribution;
  const sign = dtq < 0 ? -1 : 1;
  const longest = Math.max(...Object.keys(histogram).map((distance) => sign * distance));
  const distances = [];
  for (let length = sign > 0 ? 1 : 2; length <= longest; length += 2) distances.push(sign * length);
  if (draws) distances.push(0);

  const tallest = Math.log(Math.max(2, ...distances.map((distance) => histogram[distance] ?? 0)));
  const labelEvery = Math.ceil(distances.length / 10);
  const bars = distances.map((distance, place) => {
    const count = histogram[distance] ?? 0;
    const category = distance > 0 ? "win" : distance < 0 ? "loss" : "draw";
    const label = `${distance ? `${category} in ${plies(Math.abs(distance))}` : "draw"}: ${grouped(count)} positions`;
    const fill = element("span", { class: category });
    fill.style.height = count ? `${SMALLEST_BAR + ((100 - SMALLEST_BAR) * Math.log(count)) / tallest}%` : 0;
    const bar = element("button", { title: label, "aria-label": label, "data-dtq": distance }, fill);
    bar.dataset.tick = !distance ? "draw" : place % labelEvery ? "" : Math.abs(distance);
    bar.setAttribute("aria-current", distance === dtq);
    return Object.assign(bar, { disabled: !count, tabIndex: distance === dtq ? 0 : -1, onclick: () => onChoose(distance) });
  });

  const hadFocus = $("#bars").contains(document.activeElement);
  $("#bars").replaceChildren(...bars);
  $("#bars").onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const usable = bars.filter((bar) => !bar.disabled);
    usable[usable.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };
  if (hadFocus) $("#bars [aria-current=true]")?.focus();
  $("#distribution-title").textContent = `${material}, ${colourName(turn)} to move: ${sign > 0 ? "wins" : "losses"} by plies`;
  $("#distribution-note").textContent =
    `${grouped(positions)} positions: ${percent(wins, positions)} won, ${percent(draws, positions)} drawn, ` +
    `${percent(losses, positions)} lost. Log scale; ▼ is this position. Choose a bar to load one of that length.`;
}
