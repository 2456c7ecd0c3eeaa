/**
 * One reviewer's scores: for each field of each item, the latest change.
 *
 * A change goes into the browser's storage before anything else, under a key of its own, so that tabs never
 * overwrite each other. With a `url` it is then sent until the server has it.
 */
class Sheet {
  static RETRY_MS = 2000;

  onchange = () => {};
  trouble = "";
  isStored = true;
  #latest = new Map();
  #heldAt = new Map();
  #skew = 0;
  #timer;
  #isSending = false;

  constructor(round, reviewer, url, held) {
    Object.assign(this, { round, reviewer, url });
    this.prefix = `ownbench/${round}/${encodeURIComponent(reviewer)}/`;
    this.#hear(held);
    this.#withStorage((storage) => {
      for (const key of Object.keys(storage)) this.#load(key, storage.getItem(key));
    });
    addEventListener("storage", ({ key, newValue }) => {
      this.#load(key, newValue);
      this.#sendIn(Sheet.RETRY_MS); // in case the other tab is closed first
      this.onchange();
    });
    addEventListener("focus", () => this.#sendIn(0, true));
    addEventListener("beforeunload", (leaving) => {
      if (!this.isStored && this.unsent.length) leaving.preventDefault();
    });
    this.#sendIn(0);
  }

  get(item, field) {
    return this.#latest.get(`${item}/${field}`)?.value ?? null;
  }

  /** `wait` is how many milliseconds to hold it back, for more typing. */
  set(item, field, value, wait = 0) {
    const key = `${item}/${field}`;
    const at = Math.max(Date.now() / 1000 + this.#skew, (this.#latest.get(key)?.at ?? 0) + 0.001);
    const change = { item, field, value, at };
    this.#latest.set(key, change);
    this.#withStorage((storage) => storage.setItem(this.prefix + key, JSON.stringify(change)));
    this.#sendIn(wait);
    this.onchange();
  }

  /** What the server has yet to confirm, or what no download from this tab has held. */
  get unsent() {
    return [...this.#latest].filter(([key, { at }]) => at > (this.#heldAt.get(key) ?? 0)).map(([, change]) => change);
  }

  get isEmpty() {
    return this.#latest.size === 0;
  }

  refresh() {
    this.#sendIn(0, true);
  }

  download() {
    const head = JSON.stringify({ ownbench_scores: 1, round: this.round, reviewer: this.reviewer }).slice(0, -1);
    const lines = [...this.#latest.values()].map((change) => JSON.stringify(change));
    const file = new Blob([`${head},"changes":[\n${lines.join(",\n")}\n]}\n`], { type: "application/json" });
    const name = `scores-${this.round.slice(0, 8)}-${this.reviewer}.json`;
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
    for (const [key, { at }] of this.#latest) this.#heldAt.set(key, at);
    this.onchange();
  }

  #merge(change) {
    const key = `${change.item}/${change.field}`;
    if (change.at > (this.#latest.get(key)?.at ?? 0)) this.#latest.set(key, change);
    return key;
  }

  #load(key, text) {
    if (!text || !key?.startsWith(this.prefix)) return;
    const change = JSON.parse(text);
    const isConfirmed = change.at <= this.#heldAt.get(this.#merge(change));
    // Removed here and not on the server's reply, when a page that is loading would get it from neither.
    if (this.url && isConfirmed && localStorage.getItem(key) === text) localStorage.removeItem(key);
  }

  #hear(held) {
    for (const change of held.changes) this.#heldAt.set(this.#merge(change), change.at);
    if (this.url) this.#skew = held.now - Date.now() / 1000;
    Object.assign(this, { discuss: held.discuss, isRevealed: held.is_revealed });
  }

  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.isStored = false;
    }
  }

  #sendIn(wait, evenIfNothing = false) {
    if (!this.url) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (evenIfNothing || this.unsent.length) && this.#send(), wait);
  }

  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      this.#hear(await post(this.url, this.unsent));
      this.trouble = "";
    } catch (error) {
      this.trouble = error.message;
    }
    this.#isSending = false;
    this.#sendIn(this.trouble ? Sheet.RETRY_MS : 100, Boolean(this.trouble));
    this.onchange();
  }
}
