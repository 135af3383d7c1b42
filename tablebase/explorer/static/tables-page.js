// The list of built tables.

import { swappedFen, swappedMaterial } from "./fen.js";
import { drawEmptyFolder, getFolder, readDamage, repairAdvice, watchFolder } from "./folder.js";
import { addressOf, loadState, saveState } from "./history.js";
import { $, element, percent, plies, setChildren, setText, withCode, withCommas } from "./page.js";
import { Replies } from "./replies.js";

const SIDES = { w: "white_to_move", b: "black_to_move" };
const PIECE_ORDER = "QRBNP";

const share = (name) => ({
  value: (row) => row[name] / row.positions,
  cell: (row) => percent(row[name], row.positions),
});

function resultsBar(row) {
  const parts = Object.entries({ win: row.wins, draw: row.draws, loss: row.losses }).map(([name, count]) => {
    const part = element("span", { class: name });
    part.style.flexGrow = count;
    return part;
  });
  return element("div", { class: "shares" }, ...parts);
}

const COLUMNS = {
  Material: { value: (row) => row.material, cell: (row) => row.material },
  Pieces: { value: (row) => row.pieces, cell: (row) => row.pieces },
  Positions: { value: (row) => row.positions, cell: (row) => withCommas(row.positions) },
  Wins: share("wins"),
  Draws: share("draws"),
  Losses: share("losses"),
  "Longest win": {
    value: (row) => row.longest_win.dtq,
    cell: (row) => element("a", { href: addressOf("./", { fen: row.longest_win.fen.replace(" ", "_") }) }, plies(row.longest_win.dtq)),
  },
};

let state = loadState((parameters) => ({
  filter: parameters.get("filter") ?? "",
  turn: parameters.get("turn") === "b" ? "b" : "w",
  sort: Object.keys(COLUMNS).find((column) => column === parameters.get("sort")) ?? "Pieces",
  falling: parameters.has("falling"),
  scrolled: 0,
}));
const replies = new Replies(draw);

function rememberState(changes) {
  state = { ...state, ...changes };
  const { scrolled, ...parameters } = state;
  saveState(state, parameters, { replace: true });
}

function changeState(changes) {
  rememberState({ ...changes, scrolled: 0 });
  $("#list").scrollTop = 0;
  draw();
}

// Spells a name, or a part of one, as the tables do: "nq vs qrp" is QNvQRP.
function standardSpelling(filter) {
  const sides = filter.toUpperCase().replace(/[\s_,;"']/g, "").split(/VERSUS|VS\.?|V|[-\u2010-\u2015\u2212]/);
  return sides.map((side) => [...side].sort((a, b) => PIECE_ORDER.indexOf(a) - PIECE_ORDER.indexOf(b)).join("")).join("v");
}

// A table also holds the material with the colours exchanged. This returns that material's row.
function swappedTable(table) {
  const names = { material: swappedMaterial(table.material), storedAs: table.material };
  if (table.error) return { ...table, ...names };
  const swapped = (side) => ({ ...side, longest_win: { ...side.longest_win, fen: swappedFen(side.longest_win.fen) } });
  return { ...table, ...names, white_to_move: swapped(table.black_to_move), black_to_move: swapped(table.white_to_move) };
}

// Each table shows in the colour order that matches the filter. A whole name matches one table only.
function matching(tables, wanted) {
  const where = (matches) =>
    tables.flatMap((table) => (matches(table.material) ? [table] : matches(swappedMaterial(table.material)) ? [swappedTable(table)] : []));
  const named = where((name) => name === wanted);
  return named.length ? named : where((name) => name.includes(wanted));
}

function tableRows(tables) {
  const { value } = COLUMNS[state.sort];
  const unreadable = tables.filter(({ error }) => error).map(({ material, error }) => {
    const cause = element("td", { colspan: Object.keys(COLUMNS).length }, ...withCode(readDamage(error).cause));
    return element("tr", { class: "error" }, element("td", {}, material), cause);
  });
  const sound = tables
    .filter(({ error }) => !error)
    .map((table) => ({ ...table, ...table[SIDES[state.turn]] }))
    .sort((a, b) => (state.falling ? -1 : 1) * ((value(a) > value(b)) - (value(a) < value(b))))
    .map((row) => {
      const cells = Object.values(COLUMNS).map(({ cell }) => element("td", {}, cell(row)));
      return element("tr", {}, ...cells, element("td", { class: "wide" }, resultsBar(row)));
    });
  return [...unreadable, ...sound];
}

function summary(shown, tables) {
  const storedAs = shown.length === 1 && shown[0].storedAs;
  const note = storedAs ? ` They come from the table ${storedAs}, with the colours exchanged.` : "";
  return `${withCommas(shown.length)} of ${withCommas(tables.length)} tables. Results are for the side to move.${note}`;
}

const get = (route, parameters) => replies.get(route, parameters, { mayChange: () => true });

// For a whole name, the server says how to build its table, or why there can be none.
function whyNoneMatch(material) {
  if (/^Q[RBNP]*vQ[RBNP]*$/.test(material)) return get("distribution", { material }).error;
  return "A name gives White's pieces, then v, then Black's. Each side starts with its queen, as in QRvQN. The other letters are R, B, N and P.";
}

function gather() {
  const folder = getFolder(replies);
  const listing = get("tables", { keep_going: 1 });
  const tables = listing.value?.tables;
  const wanted = standardSpelling(state.filter);
  const shown = matching(tables ?? [], wanted);
  return { folder, tables, shown, error: listing.error ?? folder.error, advice: tables && wanted && !shown.length && whyNoneMatch(wanted) };
}

function draw() {
  const { folder, tables, shown, error, advice } = replies.keepOnlyUsedBy(gather);
  if ($("#filter").value !== state.filter) $("#filter").value = state.filter;
  $("#side").value = state.turn;
  for (const header of document.querySelectorAll("th")) {
    header.ariaSort = header.textContent !== state.sort ? null : state.falling ? "descending" : "ascending";
  }
  const isFirstList = !$("tbody tr");
  setChildren("tbody", [tables, state], () => tableRows(shown));
  setText("#count", error ?? (tables ? summary(shown, tables) : "Loading…"));
  setText("#no-match", advice);
  setText("#damage", repairAdvice(tables ?? []));
  drawEmptyFolder(folder.value);
  $("#count").className = error ? "error" : "muted";
  $("#retry").hidden = !error;
  if (isFirstList) $("#list").scrollTop = state.scrolled;
}

function sortBy(sort) {
  changeState({ sort, falling: sort === state.sort ? !state.falling : sort !== "Material" });
}

$("thead tr").append(
  ...Object.keys(COLUMNS).map((column) =>
    element("th", { scope: "col" }, element("button", { class: "link", onclick: () => sortBy(column) }, column)),
  ),
  element("td", { class: "wide" }),
);
$("#filter").oninput = ({ target }) => changeState({ filter: target.value });
$("#side").onchange = ({ target }) => changeState({ turn: target.value });
$("#retry").onclick = () => replies.retry();
// Browsers limit how often the history may change, so the scroll position is saved only on leaving.
const keepPlace = () => $("tbody tr") && rememberState({ scrolled: $("#list").scrollTop });
addEventListener("click", ({ target }) => target.closest("a") && keepPlace());
addEventListener("beforeunload", keepPlace);
rememberState({});
draw();
watchFolder(replies, () => replies.refresh());
