// Small helpers for the page. Text from a rule file goes in as text, never as markup.
export const element = Board.element;
export const byId = (id) => document.getElementById(id);
export const setup = JSON.parse(byId("setup").textContent);

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

export function table(titles, rows) {
  const heading = (scope, words) => Object.assign(element("th", "", words), { scope });
  const row = ([first, ...rest]) => element("tr", "", heading("row", first), ...rest.map((cell) => element("td", "", cell)));
  const head = element("thead", "", element("tr", "", ...titles.map((title) => heading("col", title))));
  return element("table", "", head, element("tbody", "", ...rows.map(row)));
}

// The draft and its parent differ in fill and shape, as well as in colour.
export const SERIES = ["mine", "parent"];
export const swatch = (index) => element("i", `swatch ${SERIES[index]}`);

export function say(id, words, isError = false) {
  byId(id).textContent = words;
  byId(id).classList.toggle("failed", isError);
}

export function markOutdated(id, isOutdated) {
  byId(id).classList.toggle("is-outdated", isOutdated);
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
