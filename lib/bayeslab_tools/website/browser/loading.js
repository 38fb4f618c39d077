// Say so when Jupyter or Python does not arrive, and offer to try again.

const STALLED = 60000; // milliseconds in which nothing arrives

function jupyterFailed() {
  if (window.jupyterapp) return;
  const words = "Jupyter did not load. Check your connection. Your saved work is safe. ";
  say("jupyter", words, button("Try again", () => location.reload()));
}
addEventListener("error", jupyterFailed, true);
// Jupyter fetches some of its parts later, and Python's kernel is one of them.
function partFailed({ target }) {
  if (!window.jupyterapp || !target.src?.startsWith(jupyterTop.href) || target.tagName !== "SCRIPT") return;
  const words = "A part of Jupyter did not load. Check your connection. ";
  say("part", words, button("Try again", loadAgain));
}
addEventListener("error", partFailed, true);
addEventListener("unhandledrejection", jupyterFailed);

// A kernel that failed to start cannot be restarted, so the page is loaded again. Not while there is
// no connection, though, or unsaved work: the student would lose the notebook that they have.
async function loadAgain() {
  try {
    await fetchCourse();
  } catch {
    return tell("connection", "There is still no connection.");
  }
  const unsaved = [...jupyterapp.shell.widgets("main")].filter((each) => each.context?.model.dirty);
  await Promise.all(unsaved.map((each) => each.context.save()));
  location.reload();
}

function tellPythonFailed(cause) {
  const words = `Python did not load: ${cause}. You can still type. Check your connection. `;
  say("python", words, button("Try again", loadAgain));
}

// JupyterLite only logs a Python that fails to start. downloads.js runs inside this worker.
window.Worker = class extends Worker {
  #stall;
  #isLoading = false;

  constructor(address, options) {
    const isPython = /\.worker\.\w+\.js$/.test(address);
    super(isPython ? `${address}?${WORKER_VERSION}` : address, options);
    if (!isPython) return;
    this.#isLoading = true;
    this.#arrived();
    this.addEventListener("error", () => this.#fail("the connection failed"));
    this.addEventListener("message", ({ data }) => {
      if (!this.#isLoading) return;
      if (data?.bytes) this.#arrived();
      else if (data?.fatal) this.#fail(data.fatal);
      else if (data?.name === "throw") this.#fail("a part of it did not arrive");
    });
    addEventListener("bayeslab-python-ready", () => this.#stopWatching());
  }

  terminate() {
    this.#stopWatching();
    super.terminate();
  }

  #stopWatching() {
    this.#isLoading = false;
    clearTimeout(this.#stall);
  }

  #arrived() {
    clearTimeout(this.#stall);
    this.#stall = setTimeout(() => this.#fail("nothing has arrived for a minute"), STALLED);
  }

  #fail(cause) {
    if (!this.#isLoading) return;
    clearTimeout(this.#stall);
    tellPythonFailed(cause);
  }
};

// Python has loaded once its kernel answers.
function watchPython(session) {
  const watch = async () => {
    if (!(await session.session?.kernel?.info)) return;
    dispatchEvent(new Event("bayeslab-python-ready"));
    say("python");
  };
  session.kernelChanged.connect(watch);
  watch();
}
