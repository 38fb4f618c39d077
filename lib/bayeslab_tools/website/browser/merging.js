// Bring what another tab has saved into this tab's notebook, cell by cell.

const sourceOf = (cell) => cell && [cell.source].flat().join("");
const asText = (value) => JSON.stringify(value);
const byId = (notebook) => new Map(notebook.cells.map((cell) => [cell.id, cell]));
const hasIds = (notebook) => notebook?.cells?.every((cell) => cell.id);

// `base` is what both tabs started from. The result has the `cells` to show, and `hasClash` if both
// tabs typed in one cell, where this tab's text stays.
function mergeCells(base, mine, theirs) {
  const [before, here, there] = [base, mine, theirs].map(byId);
  const chosen = new Map();
  let hasClash = false;
  for (const id of new Set([...here.keys(), ...there.keys()])) {
    const [old, my, their] = [before, here, there].map((cells) => cells.get(id));
    const [iTyped, theyTyped] = [my, their].map((cell) => sourceOf(cell) !== sourceOf(old));
    let cell = my;
    if (iTyped && theyTyped) {
      cell = my ?? their; // typing outweighs deleting
      hasClash ||= Boolean(my && their && sourceOf(my) !== sourceOf(their));
    } else if (theyTyped || asText(my) === asText(old)) cell = their;
    if (cell) chosen.set(id, cell);
  }
  const shared = (cells, others) => [...cells.keys()].filter((id) => others.has(id));
  const iMoved = asText(shared(here, before)) !== asText(shared(before, here));
  const [first, second] = iMoved ? [here, there] : [there, here];
  const order = shared(first, chosen);
  shared(second, chosen).forEach((id, at, ids) => {
    if (!order.includes(id)) order.splice(order.indexOf(ids[at - 1]) + 1, 0, id);
  });
  return { cells: order.map((id) => chosen.get(id)), hasClash };
}

// Change only the cells that differ, so that the cursor and the live explorers stay.
function showCells(model, cells) {
  const notebook = model.sharedModel;
  const indexOf = (id) => notebook.cells.findIndex((cell) => cell.getId() === id);
  const wanted = new Map(cells.map((cell) => [cell.id, cell]));
  cells.forEach((cell, at) => {
    const found = indexOf(cell.id);
    if (found >= 0 && notebook.cells[found].cell_type !== cell.cell_type) notebook.deleteCell(found);
    while (notebook.cells[at] && !wanted.has(notebook.cells[at].getId())) notebook.deleteCell(at);
    if (indexOf(cell.id) < 0) return void notebook.insertCell(at, cell);
    if (indexOf(cell.id) !== at) notebook.moveCell(indexOf(cell.id), at);
    updateCell(notebook.cells[at], cell);
  });
  notebook.deleteCellRange(cells.length, notebook.cells.length);
}

function updateCell(live, cell) {
  const shown = live.toJSON();
  const differs = (key) => asText(shown[key]) !== asText(cell[key]);
  if (sourceOf(shown) !== sourceOf(cell)) live.setSource(sourceOf(cell));
  if (differs("metadata")) live.setMetadata(cell.metadata);
  if (differs("attachments")) live.setAttachments(cell.attachments);
  if (differs("execution_count")) live.execution_count = cell.execution_count;
  // The other tab's widgets do not run here, so they show as their still pictures.
  const still = ({ "application/vnd.jupyter.widget-view+json": _, ...data }) => data;
  // This tab's kernel checks answers against the question that it showed.
  const isQuestion = ["ask", "answer"].includes(cell.metadata?.bayeslab?.role);
  if (differs("outputs") && !isQuestion) {
    live.setOutputs(cell.outputs.map(joinLines).map((each) => (each.data ? { ...each, data: still(each.data) } : each)));
  }
}

// A file lists an output's lines. A Jupyter server joins them, but JupyterLite shows them with commas.
function joinLines(output) {
  if (!output.data) return output;
  const joined = ([kind, value]) => [kind, Array.isArray(value) && !/json$/.test(kind) ? value.join("") : value];
  return { ...output, data: Object.fromEntries(Object.entries(output.data).map(joined)) };
}

function mendOutputs(model) {
  for (const cell of model.sharedModel.cells ?? []) {
    const outputs = cell.outputs ?? [];
    if (asText(outputs.map(joinLines)) !== asText(outputs)) cell.setOutputs(outputs.map(joinLines));
  }
}

// The result says whether some of the other tab's typing could not be shown.
function mergeInto(model, base, theirs) {
  const { cells, hasClash } = mergeCells(base, model.toJSON(), theirs);
  showCells(model, cells);
  for (const [key, value] of Object.entries(theirs.metadata ?? {})) {
    if (asText(value) !== asText(base.metadata[key])) model.setMetadata(key, value);
  }
  return hasClash;
}
