// The legal actions as controls. An argument that is dice on the board is given by clicking them.
import { button, element } from "./dom.js";

const MOST_BUTTONS = 14;

function grouped(actions) {
  const groups = new Map();
  for (const action of actions) groups.set(action.name, groups.get(action.name) ?? []).get(action.name).push(action);
  return [...groups];
}

// An action's `pick` names a row of dice, and either the `dice` in it or a `face` that it takes.
export const pickable = (actions) => actions.flatMap(({ pick }) => (pick ? [pick.row] : []));

// A die is spelt as its face, or as kind:face.
function fits({ dice, face }, picked) {
  if (dice) return String([...dice].sort()) === String([...picked].sort());
  return picked.length > 0 && picked.every((die) => die.split(":").at(-1) === face);
}

const inWords = ({ rest }) => rest.map(({ text }) => text).join(" ");

// A list for each argument, which offers what is legal after those before it.
function byArgument(name, choices, take) {
  const lists = choices[0].rest.map((argument) => Object.assign(element("select"), { ariaLabel: `${name}: ${argument.name}`, onchange: narrow }));
  let chosen;
  function narrow() {
    let left = choices;
    lists.forEach((list, at) => {
      const texts = [...new Set(left.map(({ rest }) => rest[at].text))];
      list.replaceChildren(...texts.map((text) => new Option(text, text, false, text === list.value)));
      left = left.filter(({ rest }) => rest[at].text === list.value);
    });
    [chosen] = left;
  }
  narrow();
  const labelled = lists.map((list, at) => element("label", "", choices[0].rest[at].name, list));
  return element("span", "choices", ...labelled, button("", () => take(chosen.index), name));
}

function oneOf(name, choices, take) {
  if (choices.length === 1) return button("", () => take(choices[0].index), `${name} ${inWords(choices[0])}`.trim());
  if (choices.length > MOST_BUTTONS) return byArgument(name, choices, take);
  const options = choices.map((each) => Object.assign(button("", () => take(each.index), inWords(each)), { ariaLabel: `${name} ${inWords(each)}` }));
  return element("span", "choices", element("span", "", name), ...options);
}

// For when it is not plain which dice will do.
function listInPlace(control, name, choices, take) {
  const list = oneOf(name, choices.map((each) => ({ ...each, rest: [{ name: "dice", text: each.pick.text }, ...each.rest] })), take);
  control.replaceWith(list);
  (list.querySelector("button, select") ?? list).focus();
}

// `picks` holds the dice that are picked in each row.
export function controls(actions, picks, take) {
  return grouped(actions).map(([name, all]) => {
    const row = all[0].pick?.row;
    if (row === undefined) return oneOf(name, all, take);
    const picked = picks[row] ?? [];
    const fitting = all.filter(({ pick }) => fits(pick, picked));
    if (fitting.length) return oneOf(`${name} ${fitting[0].pick.text}`, fitting, take);
    const isOne = all.every(({ pick }) => (pick.dice?.length ?? 1) === 1);
    const wanted = isOne && picked.length !== 1 ? "pick one die" : picked.length ? `not ${isOne ? "this die" : "these dice"}` : "pick dice";
    const waiting = button("waiting", () => listInPlace(waiting, name, all, take), name, element("small", "", `${wanted} ▾`));
    return Object.assign(waiting, { title: "List the legal moves" });
  });
}
