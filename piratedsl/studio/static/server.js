// Requests to the studio's server. Aborting one also stops the work behind it.
import { byId, setup } from "./dom.js";

export const connection = new EventTarget(); // fires "back" when a stopped server answers again

async function post(route, body, signal) {
  let response;
  try {
    const json = JSON.stringify({ folder: setup.folder, ...body });
    response = await fetch(`/api/${route}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: json, signal });
  } catch {
    signal?.throwIfAborted();
    byId("offline").hidden = false;
    throw new Error("The server does not answer.");
  }
  if (!byId("offline").hidden) {
    byId("offline").hidden = true;
    connection.dispatchEvent(new Event("back"));
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(refusal.error), { status: response.status });
}

export async function ask(route, body, signal) {
  const answer = await (await post(route, body, signal)).json();
  signal?.throwIfAborted();
  return answer;
}

// Each line of an answer, as it comes.
export async function* follow(route, body, signal) {
  const reader = (await post(route, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const update of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (update.error) throw new Error(update.error);
      yield update;
    }
  }
}

// A task that gives way to the next: the earlier one is aborted, and is not heard from again.
export class Latest {
  #running = null;

  get isRunning() {
    return Boolean(this.#running);
  }

  async run(task, onError) {
    this.stop();
    const own = (this.#running = new AbortController());
    try {
      await task(own.signal);
    } catch (error) {
      if (!own.signal.aborted) onError(error);
    } finally {
      if (this.#running === own) this.#running = null;
    }
  }

  stop() {
    this.#running?.abort();
    this.#running = null;
  }
}
