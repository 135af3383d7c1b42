// Keeps the board page from moving under the pointer. The style sheet gives most parts a fixed
// height, and this module deals with the rest.

import { $ } from "./page.js";

const DOUBLE_CLICK_MS = 500;
const QUICK_CLICK_MS = 350; // slower clicks on a list may be meant, to play one move after another
const DOUBLE_CLICK_PIXELS = 24;

let lastClick = null; // { x, y, timeStamp, target, part }
let partInUse = null; // "moves" or "histogram", if the user's last click was there

const partAt = ({ x, y }) => document.elementFromPoint(x, y)?.closest("[id]");

// Call this before each drawing, while the parts still have their old heights.
export function holdHeights(isLoading) {
  // The list of moves may not shrink under the pointer, nor push the histogram away from it.
  const card = $("#result");
  const height = `${card.getBoundingClientRect().height}px`;
  card.style.minHeight = partInUse || isLoading ? height : "";
  card.style.maxHeight = partInUse === "histogram" ? height : "";

  // If a scrolled column became too short to fill the screen, the browser would scroll it back.
  const column = $("#results").getBoundingClientRect();
  const isScrolled = scrollY > 0 || $("#panel").scrollTop > 0;
  $("#results").style.minHeight = isScrolled ? `${Math.max(0, Math.min(column.height, innerHeight - column.top))}px` : "";
}

// A click may open a dialog, scroll the page or replace a list. If it was the first half of a double
// click, the second half would then land on something that the user never aimed at.
function isStraySecondClick({ x, y, timeStamp, detail }) {
  if (!lastClick || Math.hypot(x - lastClick.x, y - lastClick.y) >= DOUBLE_CLICK_PIXELS) return false;
  const elapsed = timeStamp - lastClick.timeStamp;
  if (partAt(lastClick) !== lastClick.part) return detail > 1 || elapsed < DOUBLE_CLICK_MS;
  return !lastClick.target.isConnected && elapsed < QUICK_CLICK_MS;
}

function ignoreStrayClick(event) {
  const isFromKeyboard = event.type === "click" && event.detail === 0;
  if (isFromKeyboard || !isStraySecondClick(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function noteClick(event) {
  const { x, y, timeStamp, target, detail } = event;
  if (detail) lastClick = { x, y, timeStamp, target, part: partAt(event) };
  if (target.closest("#moves, #line, #played")) partInUse = "moves";
  else if (target.closest("#distribution")) partInUse = "histogram";
  else if (!target.closest("#result")) partInUse = null;
}

for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, ignoreStrayClick, { capture: true });
addEventListener("click", noteClick, { capture: true });

// The verdict's box grows if a text needs it. It then keeps that height, unless the text was an error.
const setStatusHeight = (pixels) => document.documentElement.style.setProperty("--tallest-status", `${pixels}px`);
const holdStatusHeight = () => $("#problem").hidden && setStatusHeight($("#status").getBoundingClientRect().height);
new ResizeObserver(holdStatusHeight).observe($("#status"));
addEventListener("resize", () => {
  setStatusHeight(0);
  holdStatusHeight();
});
