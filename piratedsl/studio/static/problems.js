// Errors and warnings, at their line and in a list. A sound text is also tried in random games.
import { button, byId, element, pause } from "./dom.js";
import { draft, onDraft, request } from "./draft.js";
import { goTo, underline } from "./editor.js";
import { Latest, ask } from "./server.js";

const IDLE = 1200;
const playtest = new Latest();

function entry({ severity, file, line, column, message, hint }) {
  const isHere = file === draft.file;
  const place = isHere ? button("link", () => goTo(line, column), `Line ${line}`) : element("span", "", line ? `${file}:${line}` : "");
  const sign = Object.assign(element("b", "", severity === "error" ? "✕" : "⚠"), { role: "img", ariaLabel: severity });
  return element("li", severity, sign, element("div", "", place, " ", message, element("small", "", hint ?? "")));
}

function show(problems, sound) {
  const count = (severity, noun) => {
    const found = problems.filter((problem) => problem.severity === severity).length;
    return found ? `${found} ${noun}${found > 1 ? "s" : ""}` : "";
  };
  const summary = [count("error", "problem"), count("warning", "warning")].filter(Boolean).join(", ");
  byId("verdict").textContent = summary || `✓ ${sound}`;
  byId("verdict").className = summary ? "" : "sound";
  byId("problems").replaceChildren(...problems.map(entry));
  underline(problems.filter(({ file }) => file === draft.file));
}

onDraft(() => {
  playtest.stop();
  byId("problems").classList.toggle("checking", !draft.problems);
  if (!draft.problems) {
    Object.assign(byId("verdict"), { textContent: "Checking…", className: "" });
    return underline([]);
  }
  show(draft.problems, "The rules read well.");
  if (!draft.game) return;
  playtest.run(async (signal) => {
    await pause(IDLE);
    const { problems, tried } = await ask("playtest", request(), signal);
    show(problems, `No problems. ${tried}`);
  }, (error) => show([...draft.problems, { severity: "warning", message: `It could not be tried in random games. ${error.message}` }]));
});
