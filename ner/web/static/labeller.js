// The labelling page: which sentence is shown, the keys and the mouse, and talking to the server.

import { Sentence, element, words } from "./sentence.js";

const POLL_MILLISECONDS = 2000;
const KEYED_CLASSES = 9;
const $ = (id) => document.getElementById(id);

let current = null;
let ahead = []; // Held for this account and not yet dealt with, so the next one needs no wait.
let status = { classes: {} };
let requests = Promise.resolve();

// Talking to the server

async function call(method, path, body) {
  const request = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new Error(error, { cause: response.status });
}

// Steps run one after another. One that was asked of a sentence no longer shown is dropped,
// so that quick keys never accept a sentence unseen.
function inTurn(step) {
  const seen = current;
  requests = requests.then(async () => {
    try {
      if (current === seen) await step();
      await refill();
      if ($("outcome").textContent !== "Not saved") $("problem").hidden = true;
    } catch (error) {
      showProblem(error);
    }
  });
}

async function refill() {
  if (!status.round) showStatus(await call("GET", "status"));
  while (!ahead.length) {
    const task = await call("POST", "next", { besides: current ? [current.id] : [] });
    if (!task) break;
    if (current) ahead.push(new Sentence(task));
    else show(new Sentence(task));
  }
  showStatus(await call("GET", "status"));
}

// The next sentence appears at once, but "Saved" only when the server has said so.
// If it does not, the sentence comes back as it was left.
async function finish(outcome, send) {
  const finished = current;
  if (!finished) return;
  show(ahead.shift() ?? null);
  tell("Saving…");
  try {
    await send(finished);
  } catch (error) {
    goBackTo(finished);
    tell("Not saved");
    throw error;
  }
  tell(outcome);
}

function goBackTo(sentence) {
  if (current && !current.revisited) ahead.unshift(current);
  ahead = ahead.filter(({ id }) => id !== sentence.id);
  show(sentence);
}

const accept = () => finish("Saved", ({ id, spans }) => call("PUT", `sentences/${id}`, { spans }));

// Skipping past a saved sentence must not throw its label away.
const skip = () =>
  current?.saved
    ? finish("Left as it was", () => {})
    : finish("Skipped", ({ id }) => call("POST", `sentences/${id}/skip`));

async function undo() {
  if (current?.undoEdit()) return draw();
  const task = await call("POST", "undo");
  tell(task ? "Undone" : "Nothing to undo");
  if (task) goBackTo(new Sentence(task, task.saved));
}

async function back() {
  const task = await call("GET", `sentences/${current?.id ?? 0}/previous`);
  tell(task ? "" : "No earlier sentence");
  if (task) goBackTo(new Sentence(task, true));
}

// Drawing

function show(sentence) {
  current = sentence;
  $("task").hidden = !sentence;
  $("waiting").hidden = Boolean(sentence);
  if (!sentence) return;
  for (const field of ["title", "source", "before", "after"]) $(field).textContent = sentence[field];
  $("url").hidden = !/^https?:\/\//i.test(sentence.url);
  $("url").href = $("url").hidden ? "" : sentence.url;
  $("saved").hidden = !sentence.saved;
  draw();
}

function draw() {
  $("sentence").replaceChildren(current.draw(status.classes));
  $("selection").textContent = current.describeSelection();
}

function edit(change) {
  if (!current) return;
  change(current);
  draw();
}

function tell(outcome) {
  $("outcome").textContent = outcome;
  $("problem").hidden = true;
}

function showProblem({ message, cause }) {
  $("problem").hidden = false;
  $("problem").firstElementChild.textContent = `That did not work: ${message}.`;
  $("problem").lastElementChild.hidden = cause !== 401;
}

function showStatus(latest) {
  const classesChanged = Object.keys(latest.classes).length !== Object.keys(status.classes).length;
  status = latest;
  if (classesChanged) $("classes").replaceChildren(...Object.entries(status.classes).map(classButton));
  const { counts, yours, round, worse } = status;
  const training = round.state === "running";
  $("counts").textContent = `${yours} by you, ${counts.labelled + counts.held_out} in all, ${counts.waiting} waiting`;
  $("round").textContent = round.number ? `Round ${round.number}: ${training ? "training…" : round.state}` : "";
  $("waiting").textContent = training
    ? "The model is training. The next sentences will appear here."
    : "No sentence is waiting for you. New ones will appear here.";
  $("warning").hidden = !worse && round.state !== "failed";
  $("warning").firstElementChild.textContent =
    round.state === "failed"
      ? `Training failed, so the last model stays in use: ${round.error}.`
      : "The newest model is worse than the one before it.";
}

function classButton([label, colour], place) {
  const key = place < KEYED_CLASSES ? [" ", element("kbd", {}, place + 1)] : [];
  const onclick = () => edit((sentence) => sentence.mark(label));
  return element("button", { className: `chip ${colour}`, onclick }, words(label), ...key);
}

// Keys and mouse

const actions = {
  accept: () => inTurn(accept),
  skip: () => inTurn(skip),
  undo: () => inTurn(undo),
  back: () => inTurn(back),
  unmark: () => edit((sentence) => sentence.mark(null)),
  guidelines: () => ($("guidelines").open ? $("guidelines").close() : $("guidelines").showModal()),
};

const actionKeys = {
  enter: actions.accept,
  s: actions.skip,
  u: actions.undo,
  b: actions.back,
  backspace: actions.unmark,
  delete: actions.unmark,
  g: actions.guidelines,
  "?": actions.guidelines,
};

function editFor({ key, shiftKey }) {
  const label = Object.keys(status.classes)[key - 1];
  const sideways = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const between = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (label) return (sentence) => sentence.mark(label);
  if (sideways) return (sentence) => (shiftKey ? sentence.extend(sideways) : sentence.move(sideways));
  if (between) return (sentence) => sentence.jump(between);
  if (key === "Escape") return (sentence) => sentence.deselect();
}

document.addEventListener("keydown", (event) => {
  const [action, change] = [actionKeys[event.key.toLowerCase()], editFor(event)];
  if (event.ctrlKey || event.metaKey || event.altKey || !(action || change)) return;
  if ($("guidelines").open && action !== actions.guidelines) return;
  // The button of a dialog that has just closed keeps the focus for a moment.
  if (event.key === "Enter" && event.target.closest("a, button")?.checkVisibility()) return;
  event.preventDefault();
  if (change) edit(change);
  else if (!event.repeat) action();
});

for (const button of document.querySelectorAll("[data-action]")) button.onclick = actions[button.dataset.action];

// A clicked button or link must not take the focus, or the next Enter would press it again.
document.querySelector(".labeller").addEventListener("mousedown", (event) => {
  if (event.target.closest("a, button")) event.preventDefault();
});

function tokenAt({ clientX, clientY }) {
  const token = document.elementFromPoint(clientX, clientY)?.dataset.token;
  return token && Number(token);
}

let drag = null;

$("sentence").addEventListener("pointerdown", (event) => {
  if (event.button) return;
  $("sentence").setPointerCapture(event.pointerId);
  const from = tokenAt(event);
  drag = { from, x: event.clientX };
  if (from === undefined) edit((sentence) => sentence.deselect());
  else edit((sentence) => (event.shiftKey ? sentence.extendTo(from) : sentence.select(from)));
});

$("sentence").addEventListener("pointermove", (event) => {
  const to = drag ? tokenAt(event) : undefined;
  // A click that trembles a little is not yet a drag.
  if (to === undefined || (to === drag.from && Math.abs(event.clientX - drag.x) < 6)) return;
  drag.from ??= to;
  edit((sentence) => sentence.selectBetween(drag.from, to));
});

for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => (drag = null));

window.addEventListener("beforeunload", (event) => {
  if (["Saving…", "Not saved"].includes($("outcome").textContent)) event.preventDefault();
});

async function poll() {
  if (!document.hidden && (!current || status.round?.state === "running")) inTurn(() => {});
  await requests;
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
