// Which stored notebooks are a student's copies of which of the course's. It goes by ids.
// `course` is the list that catalogue.py writes.

async function fetchCourse() {
  const response = await fetch(new URL("course.json", jupyterTop), { cache: "no-cache" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return (await response.json()).notebooks;
}

// The course's entry for this notebook, if it is a copy of one.
function entryOf(course, notebook, path) {
  if (!notebook) return undefined;
  const { bayeslab: label = {}, bayeslab_folder: stored } = notebook.metadata ?? {};
  // An install's files do not name their folder, and neither did 0.2's.
  const sheetFolder = label.fingerprint ? "exercises" : "solutions";
  const folder = stored ?? (label.sheet ? sheetFolder : folderOf(path));
  const candidates = course.filter((entry) => entry.folder === folder);
  if (label.id) return candidates.find((entry) => entry.id === label.id);
  const stem = nameOf(path).replace(SET_ASIDE, "").replace(/( ?\(\d+\))?\.ipynb$/, "");
  return candidates.find((entry) => entry.first_name === (label.sheet ?? stem));
}

// The course's entry that has this path, or that once had it.
const entryAt = (course, path) =>
  course.find((entry) => entry.path === path) ??
  course.find((entry) => entry.former_paths.includes(path));

// Move stored work to where its notebook now is. The result maps each entry to the paths of its
// copies, newest first.
async function settle(course) {
  const copies = await withFiles(async (files) => {
    const held = (await files.all())
      .sort((a, b) => Date.parse(b.last_modified) - Date.parse(a.last_modified))
      .map((record) => ({ path: record.path, entry: entryOf(course, notebookIn(record), record.path) }));
    const moving = held.filter(
      ({ path, entry }) =>
        entry && path !== entry.path && entry.former_paths.includes(path),
    );
    // A lesson from version 0.2 is known only by its name, which it is about to lose.
    for (const { path, entry } of moving) {
      const record = await files.get(path);
      const content = notebookIn(record);
      const label = content.metadata?.bayeslab;
      if (label?.id || label?.sheet) continue;
      content.metadata = { ...content.metadata, bayeslab: { ...label, id: entry.id } };
      await files.put(path, { ...record, format: "json", content });
    }
    // All step aside first, since two notebooks may have changed places.
    for (const copy of moving) copy.path = await files.moveAside(copy.path);
    for (const copy of held.filter((each) => !moving.includes(each))) {
      const owner = course.find((entry) => entry.path === copy.path);
      const id = owner && notebookIn(await files.get(copy.path))?.metadata?.bayeslab?.id;
      if (id && id !== owner.id) copy.path = await files.moveAside(copy.path);
    }
    for (const copy of moving) {
      if (!(await files.get(copy.entry.path))) copy.path = await files.move(copy.path, copy.entry.path);
    }
    // Jupyter hides the files of a folder that is no longer published, unless it is stored too.
    for (const folder of new Set(held.map(({ path }) => folderOf(path)))) {
      if (!folder || (await files.get(folder))) continue;
      const now = new Date().toISOString();
      const times = { created: now, last_modified: now };
      await files.put(folder, { type: "directory", format: "json", content: null, writable: true, ...times });
    }
    return held;
  });
  const pathsOf = (entry) => (copies ?? []).filter((c) => c.entry === entry).map((c) => c.path);
  return new Map(course.map((entry) => [entry, pathsOf(entry)]));
}

// The copy that a student is working in: the one in the notebook's place, or else one that they
// have renamed.
const workingCopy = (entry, paths) =>
  paths.includes(entry.path) ? entry.path : paths.find((path) => !SET_ASIDE.test(path));
