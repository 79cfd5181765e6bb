// The page's edits on their way to the server.
//
// Each gesture becomes numbered edits in a log. Every request carries all that the server has not
// acknowledged, and boards echo those until then. So a slow server, a dropped connection or a
// change of page delays a stroke, but loses nothing of it.

// Milliseconds before a request counts as lost. The wait doubles, as the server may be at work.
const [FIRST_RESEND, LAST_RESEND] = [2500, 10000];
// Milliseconds between two requests that are on their way at once.
const EAGER_GAP = 30;

/** @param {Gesture} gesture */
const isStroke = ({ op }) => op === "paint" || op === "erase";

class Outbox extends EventTarget {
  /** @type {Edit[]} */
  log = [];
  /** Reruns the whole page. @type {Send | undefined} */
  send;
  /** Reruns only the board under the brush. @type {Send | undefined} */
  #sendStroke;
  /** The last edit of each request that has no answer yet. @type {number[]} */
  #awaited = [];
  #client = Math.random().toString(36).slice(2);
  #count = 0;
  #requests = 0;
  #sentAt = 0;
  #timer = 0;

  /** @param {Gesture} gesture @param {ReturnAddress} address @param {Send} [sendStroke] */
  add(gesture, { workspace, frame }, sendStroke) {
    const edit = { ...gesture, n: ++this.#count, workspace, frame };
    this.log.push(edit);
    this.#sendStroke = isStroke(gesture) ? sendStroke : undefined;
    queueMicrotask(() => this.#request()); // the edits of one event travel together
    this.dispatchEvent(new Event("change"));
    return edit;
  }

  /** @param {Done} [done] */
  acknowledge(done) {
    const last = done?.[this.#client] ?? 0;
    this.log = this.log.filter(({ n }) => n > last);
    this.#awaited = this.#awaited.filter((n) => n > last);
    if (!this.log.length) clearTimeout(this.#timer);
    this.#request();
    this.dispatchEvent(new Event("change"));
  }

  // The points of a stroke wait their turn. On an eager board a second request may wait at the
  // server, so that it works while the browser draws.
  #request() {
    const last = this.log.at(-1);
    if (!last || last.n === this.#awaited.at(-1)) return;
    const room = this.#sendStroke && performance.now() - this.#sentAt > EAGER_GAP ? 2 : 1;
    if (isStroke(last) && this.#awaited.length >= room) return;
    this.#post(this.#sendStroke ?? this.send, FIRST_RESEND);
  }

  /** @param {Send | undefined} send @param {number} patience */
  #post(send, patience) {
    this.#awaited.push(this.#count);
    this.#sentAt = performance.now();
    send?.({ client: this.#client, edits: [...this.log], request: ++this.#requests });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.resend(Math.min(2 * patience, LAST_RESEND)), patience);
  }

  resend(patience = FIRST_RESEND) {
    this.#awaited = [];
    if (this.log.length) this.#post(this.send, patience);
  }
}

export const outbox = new Outbox();
