// The comparison with the parent, which fills in as it runs.
import { SERIES, byId, element, markOutdated, say, swatch, table } from "./dom.js";
import { draft, onDraft, request } from "./draft.js";
import { Latest, follow } from "./server.js";

const comparing = new Latest();
let key = null; // of the rules that the figures are about

function figure(cell, index, most) {
  if (!cell) return "–";
  const bar = element("i", SERIES[index]);
  bar.style.width = `${most ? (100 * Math.abs(cell.value)) / most : 0}%`;
  return element("span", "figure", element("span", "meter", bar), element("span", "", cell.text, element("small", "", cell.margin)));
}

function row({ label, meaning, cells, direction }) {
  const most = Math.max(...cells.map((cell) => Math.abs(cell?.value ?? 0)));
  const mark = direction ? [" ", element("span", "gap", direction > 0 ? "▲ more" : "▼ less")] : [];
  return [element("span", "", label, ...mark, element("small", "", meaning)), ...cells.map((cell, index) => figure(cell, index, most))];
}

function draw({ names, sections, summary, notes }) {
  const titles = () => names.map((name, index) => element("span", "", swatch(index), element("bdi", "", name)));
  byId("figures").replaceChildren(
    element("ul", "summary", ...summary.map((line) => element("li", "", line))),
    ...sections.map(({ title, rows }) => table([title, ...titles()], rows.map(row))),
    element("p", "note", [...notes, "▲ and ▼ mark differences that chance cannot explain, and that players would notice."].join(" ")),
  );
}

function refresh(isRunning = comparing.isRunning) {
  Object.assign(byId("compare-run"), { textContent: isRunning ? "Stop" : key ? "Compare again" : "Compare", disabled: !isRunning && !draft.game });
  byId("compare-busy").hidden = !isRunning;
  byId("compare-seconds").disabled = isRunning;
  markOutdated("comparison", key !== null && key !== draft.game?.key);
}

function stop(words) {
  comparing.stop();
  say("compare-state", words);
  refresh();
}

async function start() {
  key = draft.game.key;
  byId("figures").replaceChildren();
  say("compare-state", "The bots are solving or learning the rules…");
  refresh(true);
  await comparing.run(async (signal) => {
    for await (const update of follow("compare", { ...request(), seconds: Number(byId("compare-seconds").value) }, signal)) {
      draw(update);
      say("compare-state", `${update.games.toLocaleString("en")} games${update.is_final ? ". Done." : " so far…"}`);
    }
  }, (error) => say("compare-state", error.message, true));
  refresh();
}

byId("compare-run").onclick = () => (comparing.isRunning ? stop("Stopped early.") : start());

onDraft(() => {
  if (!draft.lastGame) {
    key = null;
    byId("figures").replaceChildren();
    stop("");
  }
  if (draft.game) {
    const { name, parent } = draft.game;
    byId("compare-about").textContent = `Strong bots play ${name}${parent ? ` and ${parent}` : ""}, to see how fair, how skilful and how long it is.`;
    if (comparing.isRunning && key !== draft.game.key) stop("Stopped, as the rules changed.");
  }
  refresh();
});
