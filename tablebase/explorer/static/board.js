// The board and its palette: drawing, and turning drags, taps and keys into edits or moves.

import { SQUARES, colourOf, isPiece, pieceImage, pieceName, readFen } from "./fen.js";
import { $, element } from "./page.js";

const ERASER = "-";
const DRAG_PIXELS = 6;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -4, ArrowDown: 4 };

export const picture = (symbol) => element("img", { src: pieceImage(symbol), alt: "", draggable: "false" });

export class Board {
  view = {};
  held = null; // a square's name, or a tool of the palette

  constructor({ onMove, onEdit }) {
    Object.assign(this, { onMove, onEdit });
    this.cells = SQUARES.map((_, place) => element("button", { tabindex: place ? -1 : 0 }));
    $("#board").append(...this.cells);
    this.tools = [..."QRBNP", ERASER, ..."qrbnp"].map((tool) =>
      tool === ERASER
        ? element("button", { "data-item": tool, class: "eraser" }, "Erase")
        : element("button", { "data-item": tool, "aria-label": pieceName(tool) }, picture(tool)),
    );
    $("#palette").append(...this.tools);
    for (const button of [...this.cells, ...this.tools]) {
      button.onclick = () => this.dragged || this.tap(button.dataset.item);
      button.onpointerdown = (event) => this.watchDrag(event, button);
      // The pointer leaves the arrow keys to the game, except in set-up, where letters follow it.
      button.onmousedown = (event) => {
        if (this.view.editing) return;
        event.preventDefault();
        document.activeElement.blur();
      };
    }
    $("#board").onkeydown = (event) => this.press(event);
  }

  // `moves` are the legal ones. Until they are known, any move may be attempted.
  show({ fen, moves, canMove, lastMove, editing, flipped }) {
    const keepsTool = editing && !SQUARES.includes(this.held);
    if (editing !== this.view.editing || (fen !== this.view.fen && !keepsTool)) this.held = null;
    this.view = { ...readFen(fen), fen, moves, canMove, lastMove, editing, flipped };
    this.draw();
  }

  draw() {
    const { pieces, flipped, lastMove, editing } = this.view;
    this.cells.forEach((cell, place) => {
      const number = flipped ? place ^ 3 : place ^ 12;
      const square = SQUARES[number];
      const piece = pieces[square] ?? "";
      if (cell.dataset.piece !== piece) cell.replaceChildren(piece && picture(piece));
      const labels = { file: place >= 12 ? square[0] : "", rank: place % 4 ? "" : square[1] };
      Object.assign(cell.dataset, { item: square, piece, ...labels });
      cell.className = (number + (number >> 2)) % 2 ? "light" : "dark";
      cell.classList.toggle("last", lastMove.includes(square));
      cell.classList.toggle("target", Boolean(!editing && this.view.moves && this.allows(this.held, square)));
      cell.setAttribute("aria-label", `${square}, ${piece ? pieceName(piece) : "empty"}`);
    });
    for (const button of [...this.cells, ...this.tools]) {
      button.setAttribute("aria-pressed", button.dataset.item === this.held);
    }
  }

  allows(from, to) {
    const { canMove, moves } = this.view;
    return canMove && (moves ? moves.some((uci) => uci.startsWith(`${from}${to}`)) : to && !this.liftable(to));
  }

  // What can be picked up at a square or a tool: its piece's letter, or nothing.
  liftable(item) {
    if (!SQUARES.includes(item)) return item;
    const { pieces, editing, canMove, turn } = this.view;
    const piece = pieces[item];
    return piece && (editing || (canMove && colourOf(piece) === turn)) ? piece : null;
  }

  tap(item) {
    const canPut = this.held && this.held !== item && SQUARES.includes(item);
    if (canPut && (this.view.editing || this.allows(this.held, item))) return this.put(this.held, item);
    this.held = item !== this.held && this.liftable(item) ? item : null;
    this.draw();
  }

  put(from, to) {
    if (SQUARES.includes(from)) this.held = null;
    this.draw();
    if (!this.view.editing) return this.allows(from, to) && this.onMove(from + to);
    const pieces = { ...this.view.pieces };
    const piece = pieces[from] ?? from;
    delete pieces[from];
    delete pieces[to];
    if (to && piece !== ERASER) pieces[to] = piece;
    this.onEdit(pieces);
  }

  watchDrag(start, button) {
    const from = button.dataset.item;
    const piece = this.liftable(from);
    const { fen } = this.view;
    this.dragged = false;
    if (!piece || piece === ERASER || start.button) return;
    const ghost = Object.assign(picture(piece), { className: "ghost", width: this.cells[0].offsetWidth });
    const watching = new AbortController();
    const listen = (type, handler) => addEventListener(type, handler, { signal: watching.signal });
    const letGo = () => {
      watching.abort();
      ghost.remove();
      setTimeout(() => (this.dragged = false)); // after the click that ends a drag
    };
    listen("pointermove", ({ clientX, clientY }) => {
      if (fen !== this.view.fen) return letGo();
      if (!this.dragged && Math.hypot(clientX - start.clientX, clientY - start.clientY) > DRAG_PIXELS) {
        this.dragged = true;
        this.held = SQUARES.includes(from) ? from : null;
        this.draw();
        document.body.append(ghost);
      }
      Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
    });
    listen("pointercancel", letGo);
    listen("pointerup", ({ clientX, clientY }) => {
      const to = document.elementFromPoint(clientX, clientY)?.closest("#board button")?.dataset.item;
      if (this.dragged && to !== from && fen === this.view.fen) this.put(from, to);
      letGo();
    });
  }

  press(event) {
    const place = this.cells.indexOf(event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const next = this.cells[place + ARROWS[event.key]] ?? event.target;
      for (const cell of this.cells) cell.tabIndex = cell === next ? 0 : -1;
      next.focus();
    } else if (event.key === "Escape") {
      this.held = null;
      this.draw();
    } else if (this.view.editing && ["Delete", "Backspace"].includes(event.key)) {
      this.put(ERASER, event.target.dataset.item);
    } else if (this.view.editing && isPiece(event.key)) {
      this.put(event.key, event.target.dataset.item);
    } else {
      return;
    }
    event.preventDefault();
  }
}
