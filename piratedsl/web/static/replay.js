// Steps through a game. Everything from the record goes in as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { names, steps } = JSON.parse(byId("game").textContent);
const lines = [...byId("log").children];
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const PLAY_MILLISECONDS = 800;
let current = 0;
let timer = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function die(face) {
  const pips = PIPS[face];
  const drawn = face && pips
    ? element("span", "die pips", ...Array.from({ length: 9 }, (_, at) => element("i", pips.includes(at) ? "pip" : "")))
    : element("span", "die", face ? String(face) : "?");
  drawn.setAttribute("role", "img");
  drawn.setAttribute("aria-label", face ? `die showing ${face}` : "die not yet rolled");
  return drawn;
}

function value(shown) {
  if (Array.isArray(shown)) return element("span", "dice", ...(shown.length ? shown.map(die) : ["none"]));
  if (!shown.pairs) return element("bdi", "", shown);
  return element("span", "pairs", ...shown.pairs.map(([key, item]) => element("span", "", element("small", "", key), value(item))));
}

function rows(panel) {
  return panel.flatMap(([name, shown, changed]) => [
    element("dt", "", name),
    element("dd", changed ? "changed" : "", value(shown)),
  ]);
}

function show(number) {
  lines[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(steps.length - 1, number));
  const step = steps[current];
  const last = current === steps.length - 1;
  byId("where").textContent = `${step.round ? `Round ${step.round}, step` : "Step"} ${current + 1} of ${steps.length}`;
  byId("said").replaceChildren(...lines[current].cloneNode(true).childNodes);
  byId("rolled").replaceChildren(...step.dice.map(die));
  byId("shared").replaceChildren(...rows(step.shared));
  byId("seats").replaceChildren(...step.players.map((panel, seat) =>
    element("div", seat === step.seat ? "seat acting" : "seat", element("h2", "", element("bdi", "", names[seat])), element("dl", "", ...rows(panel)))));
  byId("position").value = current;
  byId("back").disabled = current === 0;
  byId("next").disabled = last;
  lines[current].setAttribute("aria-current", "step");
  byId("log").scrollTop = lines[current].offsetTop - byId("log").clientHeight / 2;
  if (last) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  if (current === steps.length - 1) show(0);
  timer = setInterval(() => show(current + 1), PLAY_MILLISECONDS);
  byId("play").textContent = "Pause";
}

function jump(number) {
  pause();
  show(number);
}

byId("back").onclick = () => jump(current - 1);
byId("next").onclick = () => jump(current + 1);
byId("play").onclick = () => (timer ? pause() : play());
byId("position").oninput = (event) => jump(Number(event.target.value));
lines.forEach((line, number) => (line.onclick = () => jump(number)));
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey && event.target !== byId("position")) jump(current + by);
});
byId("player").hidden = false;
show(Number(byId("position").defaultValue));
