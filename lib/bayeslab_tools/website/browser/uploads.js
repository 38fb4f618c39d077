// An uploaded copy of one of the course's notebooks becomes the one that its link opens.
// Whatever an upload or a new name would replace is kept.

// Move the upload at `path` to its notebook's place. `kept` is what it has replaced so far.
async function adopt(course, path, kept) {
  const placed = await withFiles(async (files) => {
    const entry = entryOf(course, notebookIn(await files.get(path)), nameOf(path));
    if (!entry || entry.path === path) return entry ? path : null;
    kept.push(await files.moveAside(entry.path));
    return files.move(path, entry.path);
  });
  otherTabs.postMessage({});
  askForPersistence();
  const parts = placed ? ["The upload is now your copy of ", linkTo(placed), ". "] : [];
  for (const name of kept.filter(Boolean)) parts.push("What it replaced is kept as ", linkTo(name), ". ");
  if (parts.length) tell(`upload ${path}`, ...parts);
  return placed ?? path;
}

function guardFiles(contents, course) {
  const [save, rename] = [contents.save, contents.rename].map((f) => f.bind(contents));
  // Jupyter closes a notebook whose checkpoint it cannot make, as when the browser has no room.
  const checkpoint = contents.createCheckpoint.bind(contents);
  contents.createCheckpoint = (path) => checkpoint(path).catch(console.warn);
  const replaced = new Map();
  contents.save = async (path, options) => {
    const { name, format, chunk } = options ?? {};
    const isUpload = name && format === "base64" && options.type === "file";
    if (!isUpload) return save(path, options);
    if (!chunk || chunk === 1) replaced.set(path, await withFiles((files) => files.moveAside(path)));
    const saved = await save(path, options);
    if (chunk > 0) return saved; // more is to come
    const place = await adopt(course, path, [replaced.get(path)]);
    return { ...saved, path: place, name: nameOf(place) };
  };
  contents.rename = async (from, to) => {
    const isFile = async (files) => (await files.get(to))?.type !== "directory";
    const kept = from !== to && (await withFiles(async (files) => (await isFile(files)) && files.moveAside(to)));
    if (kept) tell("kept", "The file that had this name is kept as ", linkTo(kept), ".");
    const renamed = await rename(from, to);
    otherTabs.postMessage({});
    return renamed;
  };
}

// Ask for a file, and open it.
function uploadAndOpen(contents) {
  const input = make("input", { type: "file", accept: ".ipynb" });
  input.onchange = async () => {
    const [file] = input.files;
    const reader = new FileReader();
    await new Promise((resolve) => ((reader.onloadend = resolve), reader.readAsDataURL(file)));
    const upload = { type: "file", format: "base64", name: file.name, content: reader.result?.split(",")[1] };
    if (!notebookIn({ ...upload, path: file.name })) {
      return tell("upload", `${file.name} is not a notebook, so nothing has changed.`);
    }
    try {
      await jupyterapp.shell.currentWidget?.context?.save();
      location.href = notebookAddress((await contents.save(file.name, upload)).path);
    } catch (error) {
      tell("upload", `${file.name} could not be stored: ${error.message}`);
    }
  };
  input.click();
}
