// Say so when Jupyter or Python does not arrive, and offer to try again.

const PATIENCE = 60; // seconds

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

const tellOfPython = (words) => say("python", `${words} `, button("Try again", loadAgain));
const notArrived = (cause) => `Python did not load: ${cause}. You can still type. Check your connection.`;

// Browsers differ in their words for a download that failed.
function whyPythonFailed(message = "it gave no reason") {
  if (/fetch|network|load failed|(imported|importing a) module/i.test(message)) {
    return notArrived("a part of it did not arrive");
  }
  return `Python did not start: ${message.trim().split("\n").at(-1)}. You can still type.`;
}

// JupyterLite only logs a Python that fails to start. downloads.js runs inside this worker.
window.Worker = class extends Worker {
  #slow;
  #secondsWaited = 0; // for a file, since anything last arrived
  #isLoading = false;

  constructor(address, options) {
    const isPython = /\.worker\.\w+\.js$/.test(address);
    super(isPython ? `${address}?${WORKER_VERSION}` : address, options);
    if (!isPython) return;
    this.#isLoading = true;
    this.#arrived();
    // An error with no message means that the worker's own script did not come.
    this.addEventListener("error", ({ message }) => {
      this.#fail(message ? whyPythonFailed(message) : notArrived("the connection failed"));
    });
    this.addEventListener("message", ({ data }) => {
      if (!this.#isLoading) return;
      if (data?.bytes) this.#arrived();
      else if (data?.isWaiting) this.#waited();
      else if (data?.fatal) this.#fail(notArrived(data.fatal));
      else if (data?.name === "throw") this.#fail(whyPythonFailed(data.value?.value?.message));
    });
    addEventListener("bayeslab-python-ready", () => this.#stopWatching());
  }

  terminate() {
    this.#stopWatching();
    super.terminate();
  }

  #stopWatching() {
    this.#isLoading = false;
    clearTimeout(this.#slow);
  }

  #arrived() {
    this.#secondsWaited = 0;
    say("python");
    clearTimeout(this.#slow);
    const words = "Python is still starting. On a slow device that takes a few minutes. You can type meanwhile.";
    this.#slow = setTimeout(() => tellOfPython(words), 1000 * PATIENCE);
  }

  #waited() {
    if (++this.#secondsWaited < PATIENCE - 5) return; // so that this message comes first
    clearTimeout(this.#slow);
    tellOfPython(notArrived("nothing has arrived for a minute"));
  }

  #fail(words) {
    if (!this.#isLoading) return;
    this.#stopWatching();
    tellOfPython(words);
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
