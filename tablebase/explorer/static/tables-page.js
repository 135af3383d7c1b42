// The list of built tables.

import { $, addressOf, ask, element, grouped, percent, plies, startPage } from "./shared.js";

const share = (name) => ({
  value: (row) => row[name] / row.positions,
  cell: (row) => percent(row[name], row.positions),
});

function resultsBar(row) {
  const parts = Object.entries({ win: row.wins, draw: row.draws, loss: row.losses }).map(([name, count]) => {
    const part = element("span", { class: name });
    part.style.width = percent(count, row.positions);
    return part;
  });
  return element("div", { class: "shares" }, ...parts);
}

const COLUMNS = {
  Material: { value: (row) => row.material, cell: (row) => row.material },
  Pieces: { value: (row) => row.pieces, cell: (row) => row.pieces },
  Positions: { value: (row) => row.positions, cell: (row) => grouped(row.positions) },
  Wins: share("wins"),
  Draws: share("draws"),
  Losses: share("losses"),
  "Longest win": {
    value: (row) => row.longest_win.dtq,
    cell: (row) => element("a", { href: addressOf(row.longest_win.fen) }, plies(row.longest_win.dtq)),
  },
};

let tables = [];
let order = { column: "Pieces", rising: true };

function draw() {
  const wanted = $("#filter").value.trim().toUpperCase();
  const { value } = COLUMNS[order.column];
  const rows = tables
    .filter(({ material }) => material.toUpperCase().includes(wanted))
    .map((table) => ({ ...table, ...table[$("#side").value] }))
    .sort((a, b) => (order.rising ? 1 : -1) * ((value(a) > value(b)) - (value(a) < value(b))));
  $("tbody").replaceChildren(
    ...rows.map((row) => {
      const cells = Object.values(COLUMNS).map(({ cell }) => element("td", {}, cell(row)));
      return element("tr", {}, ...cells, element("td", { class: "wide" }, resultsBar(row)));
    }),
  );
  for (const header of document.querySelectorAll("th")) {
    header.ariaSort = header.textContent !== order.column ? null : order.rising ? "ascending" : "descending";
  }
  $("#count").textContent = `${grouped(rows.length)} of ${grouped(tables.length)} tables. Results are for the side to move.`;
}

function sortBy(column) {
  order = { column, rising: column === order.column ? !order.rising : column === "Material" };
  draw();
}

$("thead tr").append(
  ...Object.keys(COLUMNS).map((column) =>
    element("th", { scope: "col" }, element("button", { class: "link", onclick: () => sortBy(column) }, column)),
  ),
  element("td", { class: "wide" }),
);
$("#filter").oninput = $("#side").onchange = draw;
startPage();
try {
  ({ tables } = await ask("tables"));
  draw();
} catch (error) {
  Object.assign($("#count"), { textContent: error.message, className: "error" });
}
