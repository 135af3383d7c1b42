// The board and its palette: drawing, and turning drags, taps and keys into edits or moves.

import { SQUARES, colourOf, isPiece, moved, pieceImage, pieceName, readFen } from "./fen.js";
import { $, clickWithoutFocus, element, moveTabStop } from "./page.js";

const ERASER = $("#erase").dataset.item;
const DRAG_PIXELS = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const picture = (symbol) => element("img", { src: pieceImage(symbol), alt: "", draggable: "false" });

export class Board {
  view = {};
  selected = null; // what the user has picked up: a square's name, or a tool of the palette

  constructor({ onMove, onEdit }) {
    Object.assign(this, { onMove, onEdit });
    this.cells = SQUARES.map((_, place) => element("button", { tabindex: place ? -1 : 0 }));
    $("#board").append(...this.cells);
    const pieces = [..."QRBNPqrbnp"].map((piece) => element("button", { "data-item": piece, "aria-label": pieceName(piece) }, picture(piece)));
    $("#palette").append(...pieces);
    this.tools = [...pieces, $("#erase")];
    for (const button of [...this.cells, ...this.tools]) {
      button.onclick = () => this.dragged || this.tap(button.dataset.item);
      button.onpointerdown = (event) => this.watchDrag(event, button);
      // In set-up a click focuses its square, so that a typed letter places its piece there.
      button.onmousedown = (event) => this.view.editing || clickWithoutFocus(event);
    }
    $("#board").onkeydown = (event) => this.press(event);
  }

  // `moves` lists the legal moves. Until they are known, any move may be attempted. The piece of an
  // `attempt` shows where it was dropped.
  show(view) {
    const { fen, editing, attempt } = view;
    if (editing !== this.view.editing || (fen !== this.view.fen && this.selected !== ERASER)) this.selected = null;
    const { pieces, turn } = readFen(fen);
    this.view = { ...view, turn, pieces: attempt ? moved(pieces, attempt.slice(0, 2), attempt.slice(2, 4)) : pieces };
    $("#board").ariaBusy = Boolean(attempt);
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
      cell.classList.toggle("target", Boolean(!editing && this.view.moves && this.allows(this.selected, square)));
      cell.setAttribute("aria-label", `${square}, ${piece ? pieceName(piece) : "empty"}`);
    });
    for (const button of [...this.cells, ...this.tools]) {
      button.setAttribute("aria-pressed", button.dataset.item === this.selected);
    }
  }

  allows(from, to) {
    const { canMove, moves } = this.view;
    return canMove && (moves ? moves.some((uci) => uci.startsWith(`${from}${to}`)) : to && !this.pieceToPickUp(to));
  }

  // Returns the letter of the piece that the user may pick up from this square or tool, or null.
  pieceToPickUp(item) {
    if (!SQUARES.includes(item)) return item;
    const { pieces, editing, canMove, turn } = this.view;
    const piece = pieces[item];
    return piece && (editing || (canMove && colourOf(piece) === turn)) ? piece : null;
  }

  tap(item) {
    const canPut = this.selected && this.selected !== item && SQUARES.includes(item);
    if (canPut && (this.view.editing || this.allows(this.selected, item))) return this.put(this.selected, item);
    this.selected = item !== this.selected && this.pieceToPickUp(item) ? item : null;
    this.draw();
  }

  put(from, to) {
    if (this.selected !== ERASER) this.selected = null;
    this.draw();
    if (this.view.editing) this.onEdit(moved(this.view.pieces, from, to));
    else if (this.allows(from, to)) this.onMove(from + to);
  }

  watchDrag(start, button) {
    const from = button.dataset.item;
    const piece = this.pieceToPickUp(from);
    const { fen } = this.view;
    this.dragged = false;
    const isErasing = from === ERASER || (this.selected === ERASER && SQUARES.includes(from));
    if (!piece || isErasing || start.button) return;
    const ghost = Object.assign(picture(piece), { className: "ghost", width: this.cells[0].offsetWidth });
    const listeners = new AbortController();
    const listen = (type, handler) => addEventListener(type, handler, { signal: listeners.signal });
    const endDrag = () => {
      listeners.abort();
      ghost.remove();
      setTimeout(() => (this.dragged = false)); // wait, so the click that ends a drag is ignored
    };
    listen("pointermove", ({ clientX, clientY }) => {
      if (fen !== this.view.fen) return endDrag();
      if (!this.dragged && Math.hypot(clientX - start.clientX, clientY - start.clientY) > DRAG_PIXELS) {
        this.dragged = true;
        this.selected = SQUARES.includes(from) ? from : null;
        this.draw();
        document.body.append(ghost);
      }
      Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
    });
    listen("pointercancel", endDrag);
    listen("pointerup", ({ clientX, clientY }) => {
      const to = document.elementFromPoint(clientX, clientY)?.closest("#board button")?.dataset.item;
      if (this.dragged && to !== from && fen === this.view.fen) this.put(from, to);
      endDrag();
    });
  }

  press(event) {
    const place = this.cells.indexOf(event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key];
      const column = (place % 4) + right;
      if (column >= 0 && column < 4) moveTabStop(this.cells, this.cells[place + right + 4 * down]);
    } else if (event.key === "Escape") {
      this.selected = null;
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
