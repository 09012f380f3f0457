// The text that is being edited, and what the server has said about exactly that text.
import { pause } from "./dom.js";
import { Latest, ask, connection } from "./server.js";

const TYPING_PAUSE = 180;
const checking = new Latest();
const listeners = [];

export const draft = {
  file: null,
  text: "",
  players: null,
  problems: null, // null while the text is being checked
  game: null, // null unless this very text is a game
  lastGame: null, // of the latest text of this file that was one
};

export const request = () => ({ file: draft.file, text: draft.text, players: draft.players });

// The listener is called when the draft changes, and again when it has been checked.
export const onDraft = (listener) => listeners.push(listener);

function publish(changes) {
  Object.assign(draft, changes);
  for (const listener of listeners) listener();
}

export function revise(changes = {}) {
  checking.stop();
  publish({ ...changes, problems: null, game: null });
  if (!draft.file) return;
  checking.run(async (signal) => {
    await pause(TYPING_PAUSE);
    const { game, problems } = await ask("outline", request(), signal);
    publish({ game, problems, lastGame: game ?? draft.lastGame });
  }, (error) => publish({ problems: [{ severity: "error", message: error.message }] }));
}

connection.addEventListener("back", () => revise());
