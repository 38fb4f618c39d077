// The page's one Python, in worker.js: when it starts, and what it works on next.

const setup = JSON.parse(document.getElementById("explorers-setup").textContent);
const siteTop = new URL(document.documentElement.dataset.content_root, location).href;
const STALLED = 60000; // milliseconds in which no byte of Python arrives
const AT_REST = 1000; // milliseconds after a move, in which Python starts no work of its own

let python = null;
let spareCells = setup.spare ?? []; // slow ones that no explorer seems to need: see spare_cells.py
const watchers = new Set(); // told whenever `python` changes
const liveExplorers = []; // each one that Python can answer for: { cell, number, screen(), opening() }

const sleep = (time) => new Promise((resume) => setTimeout(resume, time));

class Python {
  ran = 0; // how many cells have run
  progress = ["Starting Python", 0]; // words, and the share done
  failure = null; // why it answers nothing more, in words
  brokenCell = null; // why it runs no more cells. The explorers before that cell still work.
  isWarm = false; // every cell that an explorer needs has run, and no first move will be slow

  #worker = new Worker(siteTop + setup.python.worker, { type: "module" });
  #replies = new Map();
  #calls = 0;
  #bytes = 0;
  #stall;
  #isFetching = true;
  #awaited = 0; // the number of cells for which a reader is waiting
  #cold = [...liveExplorers];
  #lastMove = -Infinity;

  constructor() {
    this.#worker.onerror = (error) => this.#fail(error.message ?? "the connection failed");
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#expectBytes();
    this.#call("start", { ...setup.python, top: siteTop }).then(() => this.#work());
  }

  // Why the explorer of this cell cannot be answered for, if it cannot.
  problemFor(cell) {
    return this.failure ?? (this.ran <= cell ? this.brokenCell : null);
  }

  // A reader is waiting for this cell, so the cells as far as it come before all other work.
  hurryTo(cell) {
    this.#awaited = Math.max(this.#awaited, cell + 1);
  }

  async answer(cell, number, question) {
    this.#lastMove = performance.now();
    const { result } = await this.#call("answer", cell, number, JSON.stringify(question));
    this.#lastMove = performance.now();
    return JSON.parse(result);
  }

  // The course's data files are otherwise fetched when a cell or a move first reads them.
  async fetchData() {
    const { error } = await this.#call("fetchData");
    if (error) throw new Error(`A data file did not load: ${error}. Check your connection.`);
  }

  stop() {
    this.#worker.terminate();
    clearTimeout(this.#stall);
  }

  #call(method, ...values) {
    return new Promise((resolve) => {
      this.#replies.set(++this.#calls, resolve);
      this.#worker.postMessage({ id: this.#calls, method, values });
    });
  }

  #hear(message) {
    if (this.failure) return;
    if ("fatal" in message) this.#fail(message.fatal);
    else if ("bytes" in message) {
      this.#bytes += message.bytes;
      this.#expectBytes();
      const [done, all] = [this.#bytes, setup.python.bytes].map((count) => Math.round(count / 1e6));
      this.#tell(`Fetching Python: ${done} of ${all} MB`, (0.5 * this.#bytes) / setup.python.bytes);
    } else if ("hasFiles" in message) {
      this.#isFetching = false; // so whatever is slow from now on, it is not the connection
      clearTimeout(this.#stall);
      this.#tell("Starting Python", 0.55);
    } else {
      this.#replies.get(message.id)?.(message);
      this.#replies.delete(message.id);
    }
  }

  #expectBytes() {
    clearTimeout(this.#stall);
    this.#stall = setTimeout(() => this.#fail("nothing has arrived for a minute"), STALLED);
  }

  #fail(cause) {
    this.stop();
    cause = cause.replace(/\.$/, "");
    this.failure = this.#isFetching
      ? `Python did not load: ${cause}. Check your connection.`
      : `Python stopped: ${cause}.`;
    this.#tell();
  }

  #tell(...progress) {
    if (progress.length) this.progress = progress;
    watchers.forEach((each) => each());
  }

  // In small steps, between which a move gets its turn.
  async #work() {
    const allCells = Math.max(...liveExplorers.map(({ cell }) => cell + 1));
    while (this.#cold.length) {
      const isAwaited = this.ran < this.#awaited && !this.brokenCell;
      const [next] = this.#cold;
      if (!isAwaited && performance.now() - this.#lastMove < AT_REST) await sleep(50);
      else if (!isAwaited && next.cell < this.ran) {
        const { result: isDone } = await this.#call("warm", next.cell, next.number, next.screen());
        if (isDone) this.#cold.shift();
      } else if (this.brokenCell) return;
      else await this.#runCell(isAwaited ? this.#awaited : allCells);
    }
    this.isWarm = true;
    this.#tell();
  }

  async #runCell(ofHowMany) {
    this.#tell("Running the lesson's code", 0.7 + (0.3 * this.ran) / ofHowMany);
    const source = spareCells.includes(this.ran) ? "" : setup.cells[this.ran];
    const { error } = await this.#call("run", source);
    if (spareCells[0] < this.ran && (error || !(await this.#opensAsPublished()))) {
      spareCells = [];
      startPython();
      return new Promise(() => {}); // this Python's work is over
    }
    if (error) this.brokenCell = `Python stopped: ${error.replace(/\.$/, "")}.`;
    else this.ran++;
    this.#tell();
  }

  // Whether the explorers of the cell that has just run draw what they did when all cells had run.
  async #opensAsPublished() {
    for (const { cell, number, opening } of liveExplorers.filter((each) => each.cell === this.ran)) {
      const published = await opening().catch(() => null);
      if (!published) return false;
      const { result } = await this.#call("answer", cell, number, JSON.stringify({ screen: published.screen }));
      const look = ({ caption, panels = [] }) => `${caption} ${panels.map(({ layers }) => layers.map(([name]) => name))}`;
      if (look(JSON.parse(result)) !== look(published)) return false;
    }
    return true;
  }
}

function startPython() {
  python?.stop();
  python = new Python();
}

// Whether Python can start with nothing to fetch. worker.js stores it, and so does a kept course.
async function isPythonStored() {
  const find = window.caches
    ? (address) => caches.match(address)
    : (address) => fetch(address, { cache: "only-if-cached", mode: "same-origin" }); // plain HTTP
  const found = await Promise.all(setup.python.files.map((name) => find(siteTop + name)));
  return found.every((response) => response?.ok);
}

// Python is never fetched unasked, since it may cost the reader money. Once stored, it is free.
async function startPythonIfStored() {
  if (python || document.hidden || !liveExplorers.length) return;
  if ((await isPythonStored().catch(() => false)) && !python) startPython();
}
