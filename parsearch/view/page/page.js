// Joins the page to the server, which keeps the game. It sends { kind, content }, and is sent { do, ... }.

import { showChart, showIdleWorkers, showLines, showWorkers } from "./analysis.js";
import { offerMoves, play, showPicture } from "./board.js";
import { byId, fill, html, reveal } from "./dom.js";
import { clearTree, showRung, showTree, stepBy, stepTo } from "./tree.js";

const MOST_CHARACTERS = 500_000; // of a text to load
const RETRY_MILLISECONDS = 2000;

let socket, state, activity = null, rootOffers = [];

function send(request) {
  if (socket.readyState !== WebSocket.OPEN) return;
  if (request.do !== "look") byId("error").hidden = true;
  socket.send(JSON.stringify({ ...request, revision: state.revision }));
}

function showError(text) {
  byId("error-text").textContent = text;
  byId("error").hidden = false;
}

const receivers = {
  state: showState,
  picture: showPicture,
  look: showPicture,
  offers: (content) => showOffers((rootOffers = content)),
  analysis: (content) => showLines(content, state, send),
  scores: (content) => showChart(content, state, send),
  workers: showWorkers,
  tree: showTree,
  rung: (content) => showRung(content, state, send),
  busy: showActivity,
  error: showError,
  export: showFiles,
};

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => (byId("error").hidden = true);
  socket.onmessage = ({ data }) => {
    const { kind, content } = JSON.parse(data);
    receivers[kind](content);
  };
  socket.onclose = () => {
    showError("The server does not answer. If it has ended, start it again and open the address that it prints.");
    setTimeout(connect, RETRY_MILLISECONDS); // a phone drops the line while it sleeps
  };
}

/** Shows the board at a node of the tree. Only at the root can a move be made. */
function look(node) {
  showOffers(node.parent ? [] : rootOffers);
  send({ do: "look", node: node.number });
}

function showState(next) {
  state = next;
  Object.assign(document.body.dataset, { mode: state.mode, revision: state.revision });
  document.title = byId("title").textContent = state.title;
  for (const button of byId("modes").children) button.setAttribute("aria-pressed", button.value === state.mode);
  showActivity(null);
  showSeats();
  showPlies();
  showOffers([]);
  showLines({ lines: [] }, state, send);
  showChart(state.scores, state, send);
  clearTree(look);
  showRung(null, state, send);
  byId("tree-depth").value = state.depth;
}

function showActivity(text) {
  activity = text;
  const { players, person, turn, points, margin, mode } = state;
  const isSeated = mode === "play" && person !== null, winner = points === 1 ? 0 : 1;
  let status = turn === "chance" ? "Chance moves next" : `${players[turn]} to move`;
  if (isSeated && turn !== "chance") status = turn === person ? "Your move" : "The engine's move";
  const last = state.plies[state.shown - 1];
  if (last?.by === "chance" && turn !== "chance") status += ` · rolled ${last.text}`;
  if (points !== null) {
    const who = !isSeated ? `${players[winner]} wins` : winner === person ? "You win" : "The engine wins";
    status = points === 0.5 ? "A draw" : who + (margin ? ` by ${Number(margin.toPrecision(6))}` : "");
  }
  byId("status").className = points === null ? "" : "over";
  byId("status").replaceChildren(status, text ? html("small", {}, text) : "");
  byId("pause").textContent = text ? "Pause" : "Go on";
  if (!text) showIdleWorkers();
}

function showSeats() {
  const option = (value, text, selected) => html("option", { value: JSON.stringify(value), selected: value === selected }, text);
  fill(byId("person"), [0, 1, null].map((seat) => option(seat, state.players[seat] ?? "With a friend", state.person)));
  const levels = [...Array(11).keys(), null];
  fill(byId("skill"), levels.map((level) => option(level, level === null ? "Full strength" : `Skill ${level}`, state.skill)));
  byId("skill").disabled = state.person === null;
}

function showPlies() {
  fill(byId("plies"), state.plies.map(({ text, by }, ply) => html("button", {
    class: `by-${by}`,
    title: `${ply + 1}. ${state.players[by] ?? "Chance"}: ${text}`,
    "data-key": ply,
    "aria-pressed": String(ply + 1 === state.shown),
    onclick: () => send({ do: "show", ply: ply + 1 }),
  }, text)));
  reveal(byId("plies"), byId("plies").children[state.shown - 1]);
  byId("undo").disabled = !state.mayUndo;
  byId("return").hidden = !state.isAside;
}

function showOffers(offers) {
  offerMoves(offers, (place) => send({ do: "move", place }));
  const options = offers.map((offer, place) => html("option", { value: place }, offer.text));
  fill(byId("listed"), [html("option", { value: "" }, "Pick a move"), ...options]);
}

function showFiles({ position, record }) {
  byId("text").value = position;
  for (const [link, text] of [[byId("save-position"), `${position || "start"}\n`], [byId("save-record"), record]]) {
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  }
  byId("dialog").showModal();
}

function load(text) {
  byId("dialog").close();
  if (text.length <= MOST_CHARACTERS) send({ do: "load", text });
  else showError(`That has over ${MOST_CHARACTERS.toLocaleString("en")} characters; load a file with one game.`);
}

const goBy = (plies) => send({ do: "show", ply: Math.max(0, Math.min(state.shown + plies, state.plies.length)) });

const buttons = {
  new: () => send({ do: "new" }),
  undo: () => send({ do: "undo" }),
  return: () => send({ do: "return" }),
  pause: () => send({ do: "effort", effort: activity ? "rest" : "search" }),
  solve: () => send({ do: "effort", effort: "solve" }),
  first: () => goBy(-Infinity),
  back: () => goBy(-1),
  forward: () => goBy(1),
  last: () => goBy(Infinity),
  "step-first": () => stepBy(-Infinity),
  "step-back": () => stepBy(-1),
  "step-forward": () => stepBy(1),
  "step-last": () => stepBy(Infinity),
  rotate: () => byId("board").classList.toggle("turned"),
  dismiss: () => (byId("error").hidden = true),
  load: () => load(byId("text").value),
  close: () => byId("dialog").close(),
  files: () => send({ do: "export" }),
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
for (const button of byId("modes").children) button.onclick = () => send({ do: "mode", mode: button.value });

byId("person").onchange = byId("skill").onchange = () =>
  send({ do: "seat", person: JSON.parse(byId("person").value), skill: JSON.parse(byId("skill").value) });
byId("listed").onchange = ({ target }) => target.value && play(Number(target.value));
byId("step").oninput = ({ target }) => stepTo(Number(target.value));
byId("tree-depth").onchange = ({ target }) => send({ do: "tree", depth: Math.round(target.value), rung: state.rung });
byId("file").onchange = async ({ target }) => {
  load(await target.files[0].slice(0, 4 * MOST_CHARACTERS + 4).text());
  target.value = "";
};
byId("typing").onsubmit = (event) => {
  event.preventDefault();
  send({ do: "type", text: byId("typed").value });
  byId("typed").value = "";
};
document.onkeydown = (event) => {
  const count = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!count || event.altKey || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  (state.mode === "tree" ? stepBy : goBy)(count);
};

connect();
