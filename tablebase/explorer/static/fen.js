// FEN as the page needs it: to draw and edit a board. The server judges whether it is legal.

export const SQUARES = [..."1234"].flatMap((rank) => [..."abcd"].map((file) => file + rank));
const KINDS = { q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

export const isPiece = (symbol) => /^[qrbnp]$/i.test(symbol);
export const colourOf = (symbol) => (symbol === symbol.toUpperCase() ? "w" : "b");
export const colourName = (colour) => (colour === "w" ? "White" : "Black");
export const pieceName = (symbol) => `${colourName(colourOf(symbol)).toLowerCase()} ${KINDS[symbol.toLowerCase()]}`;
export const pieceImage = (symbol) => `pieces/${colourOf(symbol)}${symbol.toUpperCase()}.svg`;

export function readFen(fen) {
  const [ranks, turn] = fen.trim().split(/[\s_]+/);
  const pieces = {};
  ranks.split("/").slice(0, 4).forEach((rank, row) => {
    const cells = rank.replace(/\d/g, (gap) => ".".repeat(gap));
    [...cells.slice(0, 4)].forEach((symbol, file) => {
      if (isPiece(symbol)) pieces[SQUARES[4 * (3 - row) + file]] = symbol;
    });
  });
  return { pieces, turn: /^b/i.test(turn) ? "b" : "w" };
}

// `from` is a square, or a piece's letter. Without `to`, the piece leaves the board.
export function moved(pieces, from, to) {
  const { [from]: piece = from, [to]: replaced, ...others } = pieces;
  return to && isPiece(piece) ? { ...others, [to]: piece } : others;
}

// Has the side to move lost its queen?
export function lacksQueen(fen) {
  const { pieces, turn } = readFen(fen);
  return !Object.values(pieces).includes(turn === "w" ? "Q" : "q");
}

export const swappedMaterial = (material) => material.split("v").reverse().join("v");

// The same position with the colours exchanged, and the board turned upside down to match.
export function swappedFen(fen) {
  const [board, turn] = fen.split(" ");
  const swapped = [...board].map((symbol) => (colourOf(symbol) === "w" ? symbol.toLowerCase() : symbol.toUpperCase()));
  return `${swapped.join("").split("/").reverse().join("/")} ${turn === "w" ? "b" : "w"}`;
}

export function writeFen({ pieces, turn }) {
  const ranks = [..."4321"].map((rank) => [..."abcd"].map((file) => pieces[file + rank] ?? ".").join(""));
  return `${ranks.join("/").replace(/\.+/g, (gap) => gap.length)} ${turn}`;
}

// The moves between two squares, such as "c2c3", each with the FEN after it. A promotion makes three.
export function movesBetween(fen, squares) {
  const { pieces, turn } = readFen(fen);
  const [from, to] = squares.match(/../g);
  const letters = { P4: "RBN", p1: "rbn" }[pieces[from] + to[1]] ?? [""];
  return [...letters].map((letter) => ({
    uci: squares + letter.toLowerCase(),
    fen: writeFen({ pieces: moved({ ...pieces, [from]: letter || pieces[from] }, from, to), turn: turn === "w" ? "b" : "w" }),
  }));
}

// An address may spell a FEN in other ways, such as with moves after it. Only the server can read those.
export const isStandard = (fen) => writeFen(readFen(fen)) === fen;
