// Writes a widget's still copy into the notebook, so that a save holds what is on the screen.
// still.py is the other half.

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
const OUT_OF_REACH =
  "This page was opened after the cell ran, so a saved notebook will not hold what you see here. " +
  "Run All before you save.";

// A save can overtake a still copy that Python has not yet sent. So at each save every widget
// catches up, and if that changed anything, the notebook is saved once more.
// Each widget has its own copy of this module, so they share this by way of the notebook's context.
function savesOf(context) {
  const key = Symbol.for("bayeslab.saves");
  if (context[key]) return context[key];
  const widgets = new Set();
  let [round, awaited, isSaving, isOvertaken, isRepeat] = [null, new Set(), false, false, false];
  const finish = () => {
    if (!round || isSaving || awaited.size) return;
    round = null;
    if (!isOvertaken || context.isDisposed) return;
    isRepeat = true;
    context.save().catch(() => {}).finally(() => (isRepeat = false)); // Jupyter shows the error
  };
  context.saveState.connect((_, stage) => {
    isSaving = stage === "started";
    if (stage === "failed") round = null;
    if (!isSaving || isRepeat) return finish();
    round = Math.random().toString(36);
    awaited = new Set([...widgets].filter((widget) => widget.catchUp(round)));
    isOvertaken = false; // what they wrote just now is in this save
  });
  return (context[key] = {
    widgets,
    wrote: () => (isOvertaken = true),
    caughtUp: (widget, to = round) => to === round && (awaited.delete(widget), finish()),
  });
}

// The same JSON, in whatever order the keys are: a saved file has them sorted.
function isSameJSON(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSameJSON(a[key], b[key]));
}

// Writes what Python last sent, and says whether that changed the notebook. `still` is the output
// that goes `under` a widget. `stored` is merged into the metadata of the cell that made it.
function writeInto(notebook, { still, under, stored }) {
  const cells = [...notebook.cells];
  let shownIn, hasChanged;
  for (const cell of cells) {
    for (let at = 1; at < cell.outputs?.length; at++) {
      const [above, old] = [cell.outputs.get(at - 1), cell.outputs.get(at)];
      if (!still || above.data[WIDGET_VIEW]?.model_id !== under) continue;
      shownIn = cell;
      if (old.type !== "display_data" || isSameJSON(old.data, still.data)) continue;
      cell.outputs.set(at, still);
      hasChanged = true;
    }
  }
  // A widget that is not in the notebook is from a run that was not saved, and changes nothing.
  if (!stored || !shownIn) return hasChanged;
  const cell = cells.find((each) => each.id === stored.cell) ?? shownIn;
  const old = cell.getMetadata(stored.key);
  const merged = { ...old, ...stored.value };
  if (isSameJSON(old, merged)) return hasChanged;
  cell.setMetadata(stored.key, merged);
  return true;
}

// An anywidget module. `render(model, el)` draws the widget, and may return a function to close it.
const withStill = (render) => () => {
  const warnings = new Set(); // one for each view
  let warning = "";
  return {
    initialize({ model }) {
      const line = model.get("layout");
      const context = line.widget_manager?.context; // only JupyterLab and its kin have one
      const canEdit = Boolean(context?.saveState && context.model?.cells);
      const saves = canEdit && savesOf(context);
      const page = Math.random().toString(36);
      const latest = {};
      const write = () => !context.isDisposed && writeInto(context.model, latest) && saves.wrote();
      const widget = {
        catchUp(round) {
          write(); // the reader may have gone back to a saved version
          if (line.comm_live) model.send({ saving: round });
          return line.comm_live;
        },
      };
      const receive = (message) => {
        if (message.outOfReach === page) {
          warning = OUT_OF_REACH;
          warnings.forEach((node) => Object.assign(node, { textContent: warning, hidden: false }));
        }
        if (!canEdit) return;
        if (message.still || message.stored) Object.assign(latest, message), write();
        if (message.caughtUp) saves.caughtUp(widget, message.caughtUp);
      };
      line.on("msg:custom", receive);
      if (canEdit) saves.widgets.add(widget);
      if (line.comm_live !== false) model.send({ opened: page, canEdit });
      return () => {
        line.off("msg:custom", receive);
        if (canEdit) saves.widgets.delete(widget), saves.caughtUp(widget);
      };
    },

    render({ model, el }) {
      const node = el.appendChild(document.createElement("p"));
      Object.assign(node, { role: "alert", textContent: warning, hidden: !warning });
      node.style = "color: var(--jp-error-color1, #d32f2f); font-weight: bold";
      warnings.add(node);
      const close = render?.(model, el);
      return () => (warnings.delete(node), close?.());
    },
  };
};
