// The board: its picture, and the clicks that narrow the offered moves down to one.

import { byId, fill, html, svg } from "./dom.js";

const MOST_CHOICES = 300;
const MOST_HINTS = 14; // moves, up to which the board shows where they begin
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let shapes = [], offers = [], chosen = [], values = new Map(), onMove;
let focused = null; // the cell that Tab reaches

const keyOf = (cell) => `${cell[0]},${cell[1]}`;
const element = ([tag, attributes, text]) => svg(tag, attributes, text);
const fitting = (keys) => offers.filter((offer) => keys.every((key) => offer.keys.includes(key)));

function outline([x, y, width, height], attributes) {
  const box = { x: x - width / 2 + 0.04, y: y - height / 2 + 0.04, width: width - 0.08, height: height - 0.08 };
  return svg("rect", { ...box, rx: 0.12, ...attributes });
}

export function showPicture(picture) {
  shapes = picture?.shapes.map(element) ?? [];
  if (picture) byId("board").setAttribute("viewBox", `0 0 ${picture.width} ${picture.height}`);
  byId("shapes").replaceChildren(...shapes);
  byId("marks").replaceChildren(...(picture?.marked ?? []).map((cell) => outline(cell)));
}

export function offerMoves(moves, play) {
  offers = moves.map((move, place) => ({ ...move, place, keys: move.cells.map(keyOf) }));
  [chosen, onMove] = [[], play];
  drawCells();
}

/** Each move's value, by its place and best first. */
export function showValues(byPlace) {
  values = byPlace;
  drawValues();
}

/** Draws the move at once. The server's picture follows. */
export function play(place) {
  const offer = offers[place];
  for (const removed of offer.removed) shapes[removed].remove();
  byId("shapes").append(...offer.added.map(element));
  byId("marks").replaceChildren();
  onMove(place);
  offerMoves([], null);
}

function click(key) {
  if (chosen.includes(key)) chosen = chosen.filter((each) => each !== key);
  else chosen = fitting([...chosen, key]).length ? [...chosen, key] : [key];
  const [only, ...others] = chosen.length ? fitting(chosen) : [];
  // To pick a piece up is not yet to move it, even if it has only one move.
  const isComplete = only && (!only.carries || chosen.length >= Math.min(2, only.keys.length));
  if (isComplete && !others.length) play(only.place);
  else drawCells();
}

function drawCells() {
  const candidates = fitting(chosen);
  const cells = new Map(offers.flatMap((offer) => offer.cells.map((cell) => [keyOf(cell), cell])));
  const next = new Set(chosen.length ? candidates.flatMap((offer) => offer.keys) : []);
  const starts = offers.map((offer) => offer.cells.at(offer.carries ? 0 : -1)).filter((cell) => cell?.[3] <= 1);
  const hints = new Set(chosen.length || offers.length > MOST_HINTS ? [] : starts.map(keyOf));
  const hadFocus = byId("board").contains(document.activeElement);
  const entry = cells.has(focused) ? focused : cells.keys().next().value;
  fill(byId("cells"), [...cells].map(([key, cell]) => outline(cell, {
    class: chosen.includes(key) ? "chosen" : next.has(key) ? "next" : hints.has(key) ? "hint" : "",
    role: "button",
    tabindex: key === entry ? 0 : -1,
    "data-key": key,
    "aria-pressed": String(chosen.includes(key)),
    "aria-label": cell[4] || fitting([key]).slice(0, 4).map((offer) => offer.text).join(" or "),
    onclick: () => click(key),
    onfocus: () => (focused = key),
    onkeydown: (event) => press(event, cell, cells),
  })));
  if (hadFocus && !byId("cells").contains(document.activeElement)) {
    (byId("cells").querySelector('[tabindex="0"]') ?? byId("board")).focus({ preventScroll: true });
  }
  const listed = chosen.length ? candidates : offers.filter((offer) => !offer.keys.length);
  fill(byId("choices"), listed.slice(0, MOST_CHOICES).map((offer) =>
    html("button", { "data-key": offer.place, onclick: () => play(offer.place) }, offer.text)));
  drawValues();
}

function press(event, cell, cells) {
  if (event.key === "Enter" || event.key === " ") click(keyOf(cell));
  else if (event.key === "Escape") offerMoves(offers, onMove);
  else if (event.key in ARROWS) {
    const sign = byId("board").classList.contains("turned") ? -1 : 1;
    const [right, down] = ARROWS[event.key].map((step) => sign * step);
    const ahead = (other) => (other[0] - cell[0]) * right + (other[1] - cell[1]) * down;
    const cost = (other) => ahead(other) + 3 * Math.abs((other[0] - cell[0]) * down + (other[1] - cell[1]) * right);
    const [nearest] = [...cells.values()].filter((other) => ahead(other) > 0.01).sort((a, b) => cost(a) - cost(b));
    if (nearest) byId("cells").querySelector(`[data-key="${keyOf(nearest)}"]`).focus();
  } else return;
  event.preventDefault();
  event.stopPropagation();
}

/** Where several moves end on one cell, it shows the best of them. */
function drawValues() {
  const candidates = new Set(fitting(chosen)), badges = new Map();
  for (const [place, { text, tone }] of values) {
    const offer = offers[place], cell = offer?.cells.at(-1);
    if (!cell || !candidates.has(offer) || badges.has(keyOf(cell))) continue;
    const [x, y] = [cell[0], cell[3] > 1.5 ? cell[1] - cell[3] / 2 + 0.5 : cell[1]];
    const width = Math.min(0.96, 0.24 + 0.17 * text.length), size = Math.min(0.235, 1.35 / text.length);
    badges.set(keyOf(cell), svg("g", { class: `${tone} ${badges.size ? "" : "best"}` },
      svg("rect", { x: x - width / 2, y: y - 0.21, width, height: 0.42, rx: 0.21 }),
      svg("text", { x, y, dy: "0.35em", "font-size": size }, text)));
  }
  byId("values").replaceChildren(...badges.values());
}
