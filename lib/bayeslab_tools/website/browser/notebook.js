// Starts our part of JupyterLite's pages. lite.py puts the scripts that it uses before it.

// Before Jupyter starts, stored work moves to its notebook's present name, and so does the address.
async function prepare() {
  const course = await fetchCourse();
  const copies = await settle(course).catch(() => new Map(course.map((entry) => [entry, []])));
  const address = new URL(location);
  const asked = address.searchParams.get("path");
  const entry = entryAt(course, asked);
  if (entry && !(await withFiles((files) => files.get(asked)).catch(() => null))) {
    // From the list of files, a notebook's name means just that file.
    const isFromList = /\/jupyter\/tree\//.test(document.referrer);
    const path = (!isFromList && workingCopy(entry, copies.get(entry))) || entry.path;
    address.searchParams.set("path", path);
    if (path !== asked) history.replaceState(null, "", address);
  }
  return course;
}

const plainFetch = fetch;
window.fetch = async (request, options) => {
  const { pathname } = new URL(request.url ?? request, location);
  if (pathname.endsWith("/jupyter-lite.json")) await prepared.catch(() => new Promise(jupyterFailed));
  // The lists of files change with each build, under the same names.
  if (/\.(json|ipynb)$/.test(pathname)) options = { ...options, cache: "no-cache" };
  const response = plainFetch(request, options);
  // Jupyter fetches the published file even when it reads the student's. That must work offline.
  const isPublishedFile = pathname.startsWith(`${jupyterTop.pathname}files/`);
  return isPublishedFile ? response.catch(() => new Response("", { status: 503 })) : response;
};
const prepared = prepare();

// What is on the screen, so that it works even when saving does not.
async function downloadShown(context) {
  await context.save().catch(() => {});
  const { model, path } = context;
  download(nameOf(path), model.cells ? JSON.stringify(model.toJSON(), null, 1) : model.toString());
}

// Tell of a newer version of the open notebook, and of the student's other copies of it.
async function describe(context, course) {
  const { path, model } = context;
  const entry = model.cells && entryOf(course, model.toJSON(), path);
  const paths = entry ? (await settle(course)).get(entry) : [];
  const working = entry && (workingCopy(entry, paths) ?? entry.path);
  const others = paths.filter((each) => each !== path).slice(0, 3);
  if (entry && SET_ASIDE.test(path)) {
    say("copies", "This is an earlier copy. The course's link opens ", linkTo(working), ".");
  } else if (others.length) {
    const links = others.flatMap((each) => [" ", linkTo(each)]);
    tell("copies", "Your other copies of this notebook:", ...links);
  } else say("copies");

  const edition = entry && model.getMetadata("bayeslab_edition");
  if (!edition || edition === entry.edition || path !== working) return say("edition");
  const openNewer = async () => {
    await context.save();
    await withFiles((files) => files.moveAside(context.path));
    otherTabs.postMessage({});
    location.href = notebookAddress(entry.path);
  };
  const offer = button("Open it, and keep mine under another name", openNewer);
  say("edition", "The course now has a newer version of this notebook. ", offer);
}

// A stored notebook's links may use former names. Jupyter follows a link only if its file is there.
function followFormerNames(contents, course) {
  const get = contents.get.bind(contents);
  contents.get = (path, options) =>
    get(path, options).catch((error) => {
      const entry = asText(options) === asText({ content: false }) && entryAt(course, path);
      if (!entry) throw error;
      return get(entry.path, options);
    });
}

async function start() {
  const course = await prepared;
  while (!window.jupyterapp) await new Promise((resume) => setTimeout(resume, 50));
  const { shell, serviceManager, restored } = jupyterapp;
  say("jupyter");
  guardFiles(serviceManager.contents, course);
  followFormerNames(serviceManager.contents, course);

  const downloader = button("Download a copy", () => downloadShown(shell.currentWidget.context));
  const notice = make(
    "div",
    { className: "bayeslab-notice", role: "note" },
    make("span", {}, "Your work is saved in this browser only. "),
    downloader,
    " ",
    button("Upload a copy", () => uploadAndOpen(serviceManager.contents)),
    " ",
    make("a", { href: "../../running.html#your-work", target: "_blank" }, "How to keep it safe"),
  );
  const kept = new WeakSet();
  const attend = async () => {
    for (const { context, sessionContext } of shell.widgets("main")) {
      await context?.ready;
      if (!context || kept.has(context)) continue;
      kept.add(context);
      if (context.contentsModel.format !== "base64") new Saver(context);
      if (sessionContext) watchPython(sessionContext);
      context.pathChanged.connect(() => setTimeout(attend));
    }
    const context = shell.currentWidget?.context;
    downloader.hidden = !context;
    if (context || !location.pathname.includes("/jupyter/notebooks/")) bar.append(notice);
    if (context) await describe(context, course);
  };
  shell.currentChanged.connect(attend);
  restored.then(attend);
  new ResizeObserver(() => {
    shell.node.style.bottom = `${bar.offsetHeight}px`;
    shell.fit();
  }).observe(bar);
}
start();
