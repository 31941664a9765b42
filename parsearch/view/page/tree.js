// The tree of a small search. A step is the search's arrival at a node, or its return from one.

import { byId, counted, fill, html, reveal } from "./dom.js";

const RUNGS = ["Textbook alpha-beta", "+ move ordering", "+ deepening", "+ the table", "+ symmetry"];
const SIGNS = { max: "▲", min: "▼", chance: "●" };
const ENDINGS = {
  evaluated: "is evaluated as",
  "game over": "ends the game:",
  "table hit": "is found in the table:",
  bounds: "is settled by its bounds:",
  searched: "returns",
};
const OPEN_AT_FIRST = 30; // nodes of a tree that is shown whole
const MOST_CUT_OFF = 3; // moves that get a box each

let passes = [], pass = 0, steps = [], step = 0, opened = new Set(), picked = null, rungs = [], onLook;

export function clearTree(look) {
  [rungs, onLook] = [[], look];
  showTree([]);
}

export function showRung(news, state, send) {
  if (news) rungs[news.rung] = news;
  if (news?.refusal && news.rung === state.rung) byId("story").textContent = `No tree: ${news.refusal}.`;
  const most = Math.max(1, ...rungs.filter(Boolean).map((rung) => rung.evaluations ?? 0));
  fill(byId("ladder"), RUNGS.map((name, place) => {
    const { evaluations, refusal, missing = [] } = rungs[place] ?? {};
    const needs = missing.filter((method) => !rungs[place - 1]?.missing?.includes(method));
    return html("button", {
      "data-key": place,
      "aria-pressed": String(place === state.rung),
      title: refusal,
      onclick: () => send({ do: "tree", depth: state.depth, rung: place }),
    },
    html("i", { style: { width: `${(100 * (evaluations ?? 0)) / most}%` } }),
    html("span", {}, name, needs.length > 0 && html("small", {}, ` needs ${needs.join(", ")}`)),
    html("b", {}, refusal ? "none" : evaluations?.toLocaleString("en") ?? "…"));
  }));
}

export function showTree(roots) {
  passes = roots;
  showPass(roots.length - 1);
}

function showPass(place) {
  [pass, steps, picked] = [place, [], null];
  if (passes.length) addSteps(passes[pass], null);
  const nodes = new Set(steps.map((each) => each.node));
  opened = nodes.size <= OPEN_AT_FIRST ? nodes : new Set([passes[pass]]);
  fill(byId("passes"), passes.length < 2 ? [] : passes.map((root, each) => html("button", {
    "data-key": each,
    "aria-pressed": String(each === pass),
    onclick: () => showPass(each),
  }, root.move + (passes[each - 1]?.move === root.move ? " again" : ""))));
  byId("step").max = steps.length - 1;
  step = steps.length - 1;
  draw();
}

function addSteps(node, parent) {
  const evaluations = steps.at(-1)?.evaluations ?? 0;
  Object.assign(node, { parent, arrival: steps.length });
  if (node.children.length) steps.push({ node, evaluations });
  for (const child of node.children) addSteps(child, node);
  node.departure = steps.length;
  steps.push({ node, evaluations: evaluations + node.evaluations });
}

export function stepBy(count) {
  if (!steps.length) return;
  step = Math.max(0, Math.min(step + count, steps.length - 1));
  picked = steps[step].node;
  if (steps.length > 2 * OPEN_AT_FIRST) opened.clear();
  for (let node = picked; node; node = node.parent) opened.add(node);
  onLook(picked);
  draw();
}

export const stepTo = (place) => stepBy(place - step);

function pick(node) {
  if (!opened.delete(node) || picked !== node) opened.add(node);
  picked = node;
  onLook(node);
  draw();
}

function draw() {
  byId("step").value = step;
  byId("story").textContent = steps.length ? story(steps[step]) : "";
  fill(byId("tree"), steps.length ? [html("ul", {}, branch(passes[pass]))] : []);
  reveal(byId("tree"), byId("tree").querySelector(".picked") ?? byId("tree").querySelector(".node"));
}

function story({ node, evaluations }) {
  const name = node.parent ? node.move : "The root";
  const cut = node.cut_off.length ? `, and cuts off ${counted(node.cut_off.length, "move")}` : "";
  const event = step < node.departure ? `is entered with [${node.window.join(", ")}]` : `${ENDINGS[node.kind]} ${node.value}${cut}`;
  const when = step < steps.length - 1 ? " so far" : passes.length > 1 ? " in this pass" : "";
  return `${name} ${event} · ${counted(evaluations, "evaluation")}${when}`;
}

function branch(node) {
  const isDone = node.departure <= step, isOpen = opened.has(node), hasMore = node.children.length + node.cut_off.length > 0;
  const cut = node.cut_off.length > MOST_CUT_OFF ? [counted(node.cut_off.length, "move")] : node.cut_off;
  const below = !isOpen ? [] : [
    ...node.children.filter((child) => child.arrival <= step).map(branch),
    ...(isDone ? cut : []).map((text) => html("li", { class: "cut" },
      html("div", { class: "node", title: node.cut_off.join(" ") }, html("s", {}, text), html("small", {}, "cut off")))),
  ];
  const note = node.kind === "table hit" || node.kind === "bounds" ? node.kind : null;
  return html("li", {},
    html("button", {
      class: `node ${node.kind.replace(" ", "-")} ${node === picked ? "picked" : ""}`,
      "data-key": node.number,
      "aria-expanded": hasMore && String(isOpen),
      onclick: () => pick(node),
    },
    html("span", {}, hasMore ? `${SIGNS[node.role]} ` : "", node.move),
    html("b", {}, isDone ? node.value : "…"),
    html("small", {}, `[${node.window.join(", ")}]`),
    note && html("small", {}, note)),
    below.length > 0 && html("ul", {}, below));
}
