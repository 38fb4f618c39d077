// Save an open file soon after each change, and keep it in step with other tabs.
// Jupyter's own saving asks whether to overwrite another tab's work, and a key press can answer.

const SAVE_DELAY = 500; // milliseconds
const RETRY_DELAY = 5000;
const otherTabs = new BroadcastChannel(DATABASE);

// A kernel writes its own name into a notebook as it starts, which is not work.
function workIn(content) {
  if (typeof content === "string") return content;
  const { kernelspec, language_info, ...metadata } = content.metadata;
  return asText([content.cells, metadata]);
}

// Unless it has this, a browser may clear the store when its disk is full. Firefox asks the user.
let wasPersistenceAsked = false;
function askForPersistence() {
  if (!wasPersistenceAsked) navigator.storage?.persist?.().catch(() => {});
  wasPersistenceAsked = true;
}

class Saver {
  #context;
  #base; // the content that this tab last had in common with the store
  #stamp; // and the time at which that was stored
  #copy; // the stored record's `bayeslab_copy`
  #timer;
  #hasFailed = false;
  #queue = Promise.resolve();

  constructor(context) {
    this.#context = context;
    this.#rebase();
    context._maybeSave = () => this.#store(); // every way of saving ends here
    const [revert, restore] = [context.revert, context.restoreCheckpoint].map((f) => f.bind(context));
    context.revert = () => this.#inTurn(() => revert().then(() => this.#rebase()));
    context.restoreCheckpoint = async (id) => {
      await context.save();
      const kept = await withFiles((files) => files.copyAside(context.path));
      tell("kept", "The notebook as it was before you reverted is kept as ", linkTo(kept), ".");
      return restore(id);
    };
    context.model.contentChanged.connect(() => this.#saveAfter(SAVE_DELAY));
    // Someone who is leaving may not wait.
    const saveNow = () => this.#saveIfChanged();
    document.addEventListener("visibilitychange", saveNow);
    for (const name of ["blur", "pagehide"]) addEventListener(name, saveNow);
    // A tab that was asleep has missed the messages.
    for (const name of ["focus", "pageshow"]) addEventListener(name, () => this.#catchUp());
    otherTabs.addEventListener("message", () => this.#catchUp());
    this.#catchUp();
  }

  get #isNotebook() {
    return Boolean(this.#context.model.cells);
  }

  get #content() {
    return this.#isNotebook ? this.#context.model.toJSON() : this.#context.model.toString();
  }

  get #hasChanged() {
    return workIn(this.#content) !== workIn(this.#base);
  }

  #rebase() {
    mendOutputs(this.#context.model); // of an upload
    [this.#base, this.#stamp] = [this.#content, this.#context.contentsModel.last_modified];
    this.#context.model.dirty = false;
  }

  #inTurn(task) {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  #saveAfter(delay) {
    this.#timer ??= setTimeout(() => ((this.#timer = null), this.#saveIfChanged()), delay);
  }

  #saveIfChanged() {
    if (this.#context.isDisposed) return;
    this.#context.model.dirty = this.#hasChanged || this.#hasFailed; // so leaving is warned of
    if (this.#context.model.dirty) this.#context.save().catch(() => {}); // the bar tells of it
  }

  #catchUp() {
    if (this.#context.isDisposed) return;
    if (this.#hasChanged) return this.#saveIfChanged();
    this.#inTurn(() => withFiles((files) => this.#takeIn(files))).catch(console.warn);
  }

  async #store() {
    try {
      const saved = await this.#inTurn(async () => {
        const written = await withFiles((files) => this.#write(files));
        if (!written) throw new Error("it does not let this site store anything");
        const { record, content, isNew } = written;
        [this.#base, this.#stamp, this.#copy] = [content, record.last_modified, record.bayeslab_copy];
        if (isNew) otherTabs.postMessage({});
        return record;
      });
      this.#hasFailed = false;
      say("saving");
      askForPersistence();
      return saved;
    } catch (error) {
      const cause = error?.name === "QuotaExceededError" ? "it has no room left" : error?.message;
      say("saving", `Your latest work is NOT saved. The browser refused: ${cause}. Download a copy now.`);
      this.#hasFailed = true;
      this.#saveAfter(RETRY_DELAY);
      throw Object.assign(new Error(cause), { name: "ModalCancelError" }); // so Jupyter opens no dialog
    }
  }

  async #write(files) {
    const stored = await this.#takeIn(files);
    const content = this.#content;
    if (stored && !this.#hasChanged) return { record: stored, content, isNew: false };
    const time = Math.max(Date.now(), Date.parse(stored?.last_modified ?? 0) + 1);
    const record = await files.put(this.#context.path, {
      ...(stored ?? this.#context.contentsModel),
      last_modified: new Date(time).toISOString(),
      format: this.#isNotebook ? "json" : "text",
      content,
      size: asText(content).length,
    });
    return { record, content, isNew: true };
  }

  // Show what other tabs have saved. The result is this file's record, if it has one.
  async #takeIn(files) {
    const stored = await this.#find(files);
    if (!stored && this.#copy) say("saving", "This copy was deleted. It is saved again if you change it.");
    if (!stored || stored.last_modified === this.#stamp) return stored;
    const { model, path } = this.#context;
    const theirs = this.#isNotebook ? notebookIn(stored) : textIn(stored);
    const hadChanged = this.#hasChanged;
    let hasClash = hadChanged;
    if (hasIds(theirs) && hasIds(this.#base)) hasClash = mergeInto(model, this.#base, theirs);
    else if (theirs === null) hasClash = true; // it is no longer a notebook
    else if (!hadChanged) this.#isNotebook ? model.fromJSON(theirs) : model.fromString(theirs);
    if (hasClash) {
      const kept = await files.copyAside(path);
      tellOfClash(kept);
      otherTabs.postMessage({ path, kept });
    }
    // If the write that follows fails, the next attempt must find the same clash.
    if (!hadChanged) [this.#base, this.#stamp] = [this.#content, stored.last_modified];
    return stored;
  }

  // Follow this copy if another tab has moved it, and never write over another notebook.
  async #find(files) {
    const context = this.#context;
    let stored = await files.get(context.path);
    if (this.#copy && stored?.bayeslab_copy !== this.#copy) {
      const moved = (await files.all()).find((each) => each.bayeslab_copy === this.#copy);
      if (moved) context._updatePath((stored = moved).path);
    }
    const [mine, theirs] = [this.#base, notebookIn(stored)].map((n) => n?.metadata?.bayeslab?.id);
    if (mine && theirs && mine !== theirs) {
      return void context._updatePath(await files.spareName(context.path));
    }
    if (stored && !stored.bayeslab_copy) stored = await files.put(stored.path, stored);
    this.#copy = stored?.bayeslab_copy ?? this.#copy;
    return stored;
  }
}

function tellOfClash(kept) {
  const words = "Two tabs changed the same text. The version that is not shown is kept as ";
  tell("kept", words, linkTo(kept), ".");
}
otherTabs.addEventListener("message", ({ data }) => {
  if (data.kept && data.path === window.jupyterapp?.shell.currentWidget?.context?.path) tellOfClash(data.kept);
});
