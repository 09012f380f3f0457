// Rule text outside the editor. A line that is too long goes on under its own indent.
import { element } from "./dom.js";
import { mode } from "./language.js";

// `runs` are the stretches of the text, each as its tag, its class and its characters.
export function listing(runs) {
  const lines = [element("span", "line")];
  for (const [tag, className, text] of runs) {
    text.split("\n").forEach((part, at) => {
      if (at) lines.push(element("span", "line"));
      if (part) lines.at(-1).append(element(tag, className, part));
    });
  }
  for (const line of lines) line.style.setProperty("--hang", `${line.textContent.search(/\S|$/) + 3}ch`);
  return element("code", "listing", ...lines);
}

export function coloured(text) {
  const tokens = (line) => mode.getTokenizer().getLineTokens(line, "start").tokens;
  return listing(text.split("\n").flatMap((line, at) => [
    ...(at ? [["span", "", "\n"]] : []),
    ...tokens(line).map(({ type, value }) => ["span", `ace_${type}`, value]),
  ]));
}
