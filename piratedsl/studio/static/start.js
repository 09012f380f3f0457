// The first page: the folder's files, and the bundled games to start from.
import { button, byId, element, setup } from "./dom.js";
import { discard, keep, unsavedFiles } from "./file.js";
import { ask } from "./server.js";

const address = (file) => `#${encodeURIComponent(file)}`;

async function ownFiles() {
  const { files } = await ask("files").catch(() => ({ files: [] }));
  return [...new Set([...files, ...unsavedFiles()])].sort();
}

function card(file) {
  const isUnsaved = unsavedFiles().includes(file);
  const link = element("a", "", element("strong", "", file), element("span", "", isUnsaved ? "● Has unsaved text" : ""));
  const item = element("li", "", Object.assign(link, { href: address(file) }));
  const drop = () => {
    if (!confirm(`Discard the unsaved text of ${file}?`)) return;
    discard(file);
    showStart();
  };
  if (isUnsaved) item.append(Object.assign(button("discard", drop, "Discard"), { ariaLabel: `Discard the unsaved text of ${file}` }));
  return item;
}

export async function showStart() {
  const files = await ownFiles();
  byId("own").hidden = !files.length;
  byId("own-files").replaceChildren(...files.map(card));
}

// The name of a new file that extends the bundled game, or null if there is no such game.
export async function startVariant(name) {
  const game = setup.games.find((each) => each.name === name);
  if (!game) return null;
  const taken = await ownFiles();
  let file = `my-${name}.yaml`;
  for (let number = 2; taken.includes(file); number++) file = `my-${name}-${number}.yaml`;
  keep(file, game.starter);
  history.replaceState(null, "", address(file));
  return file;
}

byId("emblem").append(...[6, 5, 4, 3].map((face) => Board.die({ face, text: String(face), pips: true })));
