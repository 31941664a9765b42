// The analysis: each move's line, the score over the game, and the workers.

import { showValues } from "./board.js";
import { byId, fill, html, svg } from "./dom.js";

const SAMPLES = 50; // of each worker's recent moves
const PROOFS = { search: "proven", solve: "solved", book: "book", tablebase: "tablebase" };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const small = new Intl.NumberFormat("en", { maximumFractionDigits: 3, signDisplay: "exceptZero" });
const large = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3, signDisplay: "always" });

let trails = [];

function signed(score) {
  if (Math.abs(score) === Number.MAX_VALUE) return score > 0 ? "+∞" : "-∞";
  if (Math.abs(score) >= 1e15) return score.toExponential(1);
  return (Math.abs(score) < 1 ? small : large).format(score);
}

/** Briefly for the board, and in words for the list. */
function verdict({ score, outcome, plies, isExact }, state) {
  if (!outcome || state.hasChance) return [signed(score), signed(score) + (outcome ? ` (${outcome})` : "")];
  if (outcome === "draw") return ["=", "draw"];
  const letter = outcome === "win" ? "W" : "L";
  if (plies) return [letter + plies, `${outcome} in ${plies}`];
  if (!state.hasMargins) return [letter, outcome];
  const margin = signed(Math.abs(score)).slice(1) + (isExact ? "" : "+");
  return [letter + margin, `${outcome} by ${margin}`];
}

export function showLines({ lines, depth }, state, send) {
  byId("depth").textContent = depth ? `depth ${depth}` : "";
  showValues(new Map(lines.map((line) => [line.place, { text: verdict(line, state)[0], tone: line.outcome ?? "" }])));
  fill(byId("lines"), lines.map((line) => html("li", {},
    html("span", { class: `value ${line.outcome ?? ""}` }, verdict(line, state)[1]),
    html("span", { class: "pv" }, line.pv.map((text, ply) => html("button", {
      "data-key": `${line.place} ${ply}`,
      onclick: () => send({ do: "follow", place: line.place, plies: ply + 1 }),
    }, text))),
    line.proof && html("span", { class: "proof" }, PROOFS[line.proof]))));
}

/** Estimates fill four fifths of the height, and a proven result lies at the edge. */
export function showChart(scores, state, send) {
  const isDecided = (score) => !state.hasChance && (score.outcome === "win" || score.outcome === "loss");
  const sizes = scores.filter((score) => score && !isDecided(score)).map((score) => Math.abs(score.score));
  const usual = sizes.sort((a, b) => a - b)[Math.floor(0.9 * sizes.length)] || 1;
  const width = 400 / scores.length, x = (ply) => (ply + 0.5) * width;
  const y = (score) => 36 - 32 * (isDecided(score) ? Math.sign(score.score) : 0.8 * Math.tanh(score.score / usual));
  const known = scores.flatMap((score, ply) => (score ? [[x(ply), y(score)]] : []));
  const now = scores[state.shown];
  byId("chart-note").textContent = `${state.players[0]}: ${now ? verdict(now, { ...state, hasMargins: false })[1] : "…"}`;
  byId("chart").replaceChildren(
    svg("polygon", { points: known.length ? [[known[0][0], 36], ...known, [known.at(-1)[0], 36]].join(" ") : "" }),
    svg("line", { x1: 0, x2: 400, y1: 36, y2: 36 }),
    svg("polyline", { points: known.join(" ") }),
    svg("circle", { cx: x(state.shown), cy: now ? y(now) : 36, r: 4 }),
    ...scores.map((_, ply) => svg("rect", { x: ply * width, width, height: 72, onclick: () => send({ do: "show", ply }) })));
}

export function showWorkers({ workers, nodes, seconds, activity }) {
  byId("effort").textContent = activity || `${compact.format(nodes)} nodes in ${seconds.toFixed(1)} s`;
  trails = workers.map((worker, place) => [...(trails[place] ?? []), worker.move].slice(-SAMPLES));
  byId("workers").replaceChildren(...workers.map(({ move, depth, nodes }, place) => html("div", {},
    html("span", { class: "trail" }, trails[place].map((text) => html("i", { title: text, style: { background: hueOf(text) } }))),
    html("span", {}, `${move === null ? "idle" : move + (depth ? `, depth ${depth}` : "")} · ${compact.format(nodes)}`))));
}

export function showIdleWorkers() {
  for (const worker of byId("workers").children) worker.lastChild.textContent = "idle";
}

function hueOf(text) {
  if (text === null) return "transparent";
  return `hsl(${[...text].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0) * 137) % 360, 0)} 55% 60%)`;
}
