// The odds of an expression, as bars beside the parent's.
import { SERIES, button, byId, element, markOutdated, pause, say, swatch, table } from "./dom.js";
import { draft, onDraft, request } from "./draft.js";
import { Latest, ask } from "./server.js";

const TYPING_PAUSE = 250;
const MOST_QUESTIONS = 7;
const MOST_LABELS = 20;
const MOST_FIGURES = 4; // with so few values, each bar carries its figure
const LONGEST_LABEL = 14; // longer values do not fit under bars, and get only the table
const working = new Latest();
const expression = byId("expression");
let shown = null; // what the chart answers
let isOwnQuestion = false;

const percent = (chance) => (chance > 0 && chance < 0.0005 ? "<0.1%" : `${(100 * chance).toFixed(1)}%`);
const question = () => JSON.stringify([draft.game?.key, expression.value.trim(), byId("aim").value]);

function means({ series, is_truth: isTruth, is_estimate: isEstimate }) {
  const places = isEstimate ? 0 : 2;
  const written = (mean) => `${isEstimate ? "≈" : ""}${isTruth ? `${(100 * mean).toFixed(places)}%` : mean.toFixed(places + 1)}`;
  return element("div", "means", ...series.map(({ name, mean }, index) => {
    const card = element("div", "", element("span", "", swatch(index), element("bdi", "", name)));
    if (mean !== null) card.append(element("strong", "", written(mean)), element("span", "note", isTruth ? " chance" : " on average"));
    const gap = index === 0 && mean !== null && (series[1]?.mean ?? null) !== null ? mean - series[1].mean : 0;
    if (written(Math.abs(gap)) !== written(0)) card.append(element("span", "gap", `${gap > 0 ? "▲" : "▼"} ${written(Math.abs(gap)).replace("%", " points")}`));
    return card;
  }));
}

function bars({ labels, series }) {
  const most = Math.max(...series.flatMap(({ chances }) => chances));
  const step = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25].find((size) => most <= 5 * size);
  const steps = Math.ceil(most / step - 1e-9);
  const lines = Array.from({ length: steps + 1 }, (_, at) => element("span", "", element("span", "", `${+(100 * step * (steps - at)).toFixed(1)}%`)));
  const room = Math.max(...labels.map((label) => label.length)) > 2 ? MOST_LABELS / 3 : MOST_LABELS;
  const columns = labels.map((label, at) => {
    const drawn = series.map(({ chances }, index) => {
      const bar = element("i", SERIES[index]);
      if (labels.length <= MOST_FIGURES && chances[at]) bar.append(element("span", "", percent(chances[at])));
      bar.style.height = chances[at] ? `max(1px, ${(100 * chances[at]) / (step * steps)}%)` : 0;
      return bar;
    });
    const tip = element("span", at < labels.length / 2 ? "tip" : "tip left", element("strong", "", label), ...series.map(({ chances }, index) => element("span", "", swatch(index), percent(chances[at]))));
    return element("div", "", ...drawn, element("span", "tick", at % Math.ceil(labels.length / room) ? "" : label), tip);
  });
  const plot = element("div", "plot", element("div", "grid", ...lines), element("div", "bars", ...columns));
  return Object.assign(plot, { role: "img", ariaLabel: "The chance of each value. The same figures follow as a table." });
}

function draw(chart) {
  const rows = chart.labels.map((label, at) => [label, ...chart.series.map(({ chances }) => percent(chances[at]))]);
  const figures = element("details", "", element("summary", "", "As a table"), table(["value", ...chart.series.map(({ name }) => name)], rows));
  figures.open = byId("chart").querySelector("details")?.open ?? false;
  const fits = chart.labels.every((label) => label.length <= LONGEST_LABEL);
  byId("chart").replaceChildren(means(chart), ...(fits ? [bars(chart), figures] : [figures.lastChild]));
}

function clear(words = "", isError = false) {
  shown = null;
  byId("chart").replaceChildren();
  markOutdated("odds", false);
  say("odds-note", words, isError);
}

function update(delay = 0) {
  working.stop();
  byId("odds").ariaBusy = "false";
  markOutdated("odds", shown !== null && shown !== question());
  for (const chip of byId("questions").children) chip.ariaPressed = String(chip.textContent === expression.value.trim());
  if (!draft.game || shown === question()) return;
  if (!expression.value.trim()) return clear();
  if (shown === null) say("odds-note", "Working it out…");
  byId("odds").ariaBusy = "true";
  working.run(async (signal) => {
    await pause(delay);
    const chart = await ask("odds", { ...request(), of: expression.value, minimise: byId("aim").value === "low" }, signal);
    shown = question();
    draw(chart);
    byId("aim").disabled = chart.is_estimate;
    say("odds-note", chart.note);
    update();
  }, (error) => {
    byId("odds").ariaBusy = "false";
    clear(error.message, true);
  });
}

function askAbout(name) {
  expression.value = name;
  isOwnQuestion = true;
  update();
}

expression.oninput = () => {
  isOwnQuestion = true;
  update(TYPING_PAUSE);
};
byId("aim").onchange = () => update();

onDraft(() => {
  if (!draft.lastGame) {
    isOwnQuestion = false;
    byId("questions").replaceChildren();
    clear();
  }
  if (draft.game) {
    const { questions } = draft.game;
    if (!isOwnQuestion) expression.value = questions[0] ?? "";
    byId("questions").replaceChildren(...questions.slice(0, MOST_QUESTIONS).map((name) => button("", () => askAbout(name), name)));
  }
  update();
});
