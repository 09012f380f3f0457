// A game on the board. The page keeps the seed and the people's moves, and the server plays them again.
import { controls, pickable } from "./actions.js";
import { button, byId, element, markOutdated, pause, say } from "./dom.js";
import { draft, onDraft, request } from "./draft.js";
import { Latest, ask } from "./server.js";

const STEP = 650; // between the moments of a bot's turn
const SLOW = 1500;
const playing = new Latest();
const moves = byId("moves");
const caption = Object.assign(element("p", "caption"), { role: "status" });
let game = null; // the rules' text and key, the seats, the seed, the moves, and who has the screen
let board = null;
let isHurried = false;

function showSeating({ seats, bots }) {
  const chosen = [...byId("seating").children].map((list) => list.value);
  byId("seating").replaceChildren(...Array.from({ length: seats }, (_, seat) => {
    const wanted = ["", ...bots].includes(chosen[seat]) ? chosen[seat] : seat ? bots[0] : "";
    const options = ["", ...bots].map((bot) => new Option(bot ? `${bot} (bot)` : seat ? "a friend" : "you", bot, false, bot === wanted));
    return Object.assign(element("select", "", ...options), { ariaLabel: `Seat ${seat + 1}`, onchange: newGame });
  }));
}

function draw(next, words, options = {}) {
  caption.textContent = words;
  Board.draw(byId("board"), next, { previous: board, caption, ...options });
  board = next;
  // The controls lie between the dice and the players' cards.
  byId("board").firstChild.after(moves);
}

function showStory(story) {
  byId("story").replaceChildren(...story.map(({ kind, text }) => element("li", kind, text)).reverse());
}

// Until the button is pressed, the page holds only what all the people may see.
function handOver({ seat, name }) {
  const show = () => {
    game.viewer = seat;
    retell();
  };
  const words = element("span", "", element("strong", "", "Pass the screen to ", element("bdi", "", name), "."), " The others look away.");
  return element("div", "hand-over", words, button("", show, `I am ${name}`));
}

function offer({ actions, board: now, can_undo: canUndo, chooser, must_pass: mustPass, story, winners }) {
  const picks = {};
  const showControls = () => byId("actions").replaceChildren(element("strong", "", element("bdi", "", chooser.name), ":"), ...controls(actions, picks, take));
  const onPick = (row, dice) => {
    picks[row] = dice;
    showControls();
  };
  const { kind, text } = story.at(-1);
  draw(now, kind === "error" ? text.split("\n", 2).join("\n") : text, { pickable: pickable(actions), onPick, winners });
  if (actions.length) showControls();
  else byId("actions").replaceChildren(mustPass ? handOver(chooser) : button("", newGame, "Play again"));
  if (mustPass) game.viewer = null;
  byId("hint").disabled = !actions.length;
  Object.assign(byId("undo"), { disabled: !canUndo, title: canUndo || !game.moves.length ? "" : "A secret has been shown since that move." });
}

function working(route, words, signal) {
  const late = setTimeout(() => signal.aborted || say("play-state", words), SLOW);
  return ask(route, game, signal).finally(() => clearTimeout(late));
}

function playOn({ isAnimated }) {
  const hadFocus = byId("board").contains(document.activeElement);
  const refocus = () => hadFocus && document.activeElement === document.body && moves.focus({ preventScroll: true });
  isHurried = !isAnimated || matchMedia("(prefers-reduced-motion: reduce)").matches;
  for (const id of ["actions", "advice"]) byId(id).replaceChildren();
  for (const die of byId("board").querySelectorAll("button.die")) die.disabled = true;
  byId("hint").disabled = byId("undo").disabled = true;
  say("play-state", moves.hidden ? "Setting the table…" : "");
  playing.run(async (signal) => {
    const answer = await working("play", "Thinking… A bot may first have to learn these rules, which can take half a minute.", signal);
    say("play-state", "");
    moves.hidden = false;
    byId("actions").replaceChildren(button("plain", () => (isHurried = true), "Skip ahead"));
    const { story, latest } = answer;
    for (let left = latest.length; left > 1 && !isHurried; left--) {
      draw(latest.at(-left), story.at(-left).text);
      showStory(story.slice(0, 1 - left));
      await pause(STEP);
      signal.throwIfAborted();
    }
    showStory(story);
    offer(answer);
    refocus();
  }, (error) => {
    say("play-state", error.message, true);
    byId("undo").disabled = !game.moves.length;
  });
}

function take(index) {
  game.moves.push(index);
  playOn({ isAnimated: true });
}

function retell() {
  board = null;
  playOn({ isAnimated: false });
}

function clearTable() {
  playing.stop();
  [game, board] = [null, null];
  moves.hidden = true;
  byId("board").replaceChildren(moves);
  showStory([]);
  say("play-state", "");
}

function newGame() {
  if (!draft.game) return;
  clearTable();
  const seats = [...byId("seating").children].map((list) => list.value);
  game = { ...request(), key: draft.game.key, seats, seed: Math.floor(Math.random() * 1e9), moves: [], viewer: null };
  refresh();
  playOn({ isAnimated: false });
}

byId("new-game").onclick = newGame;
byId("undo").onclick = () => {
  game.moves.pop();
  retell();
};
byId("hint").onclick = () => playing.run(async (signal) => {
  byId("advice").replaceChildren("Thinking…");
  const { judge, options } = await working("hint", "The first hint may have to learn these rules, which can take half a minute.", signal);
  say("play-state", "");
  const lines = options.map(({ index, text, verdict }, rank) => element("li", "", button(rank ? "plain" : "", () => take(index), text), verdict));
  byId("advice").replaceChildren(element("ul", "", ...lines), element("small", "", judge));
}, (error) => byId("advice").replaceChildren(error.message));

function refresh() {
  const isOutdated = game !== null && game.key !== draft.game?.key;
  markOutdated("table", isOutdated);
  Object.assign(byId("new-game"), { disabled: !draft.game, className: isOutdated ? "" : "plain", textContent: isOutdated ? "Play the new rules" : "New game" });
}

// A game that nobody has moved in follows the rules. Any other takes up only new wording.
function follow() {
  if (!draft.game || byId("play").hidden) return;
  if (game?.key !== draft.game.key) return game?.moves.length || newGame();
  if (game.text === draft.text) return;
  Object.assign(game, request());
  retell();
}

byId("play").addEventListener("shown", follow);
onDraft(() => {
  if (!draft.lastGame) {
    clearTable();
    byId("seating").replaceChildren();
  }
  if (draft.game) showSeating(draft.game);
  follow();
  refresh();
});
