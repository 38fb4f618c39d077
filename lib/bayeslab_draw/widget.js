// An explorer in a notebook. widget.py puts dragging.js, explorer.js and still.js before this.

// From the notebook's model, since JupyterLab takes cells that are out of sight off the page.
function whereInNotebook(context, root) {
  const at = Number(root.closest(".jp-Cell")?.dataset.windowedListIndex);
  const texts = [...(context?.model.cells ?? [])].slice(0, at).filter((c) => c.type === "markdown");
  const headings = texts.flatMap((cell) => cell.sharedModel.source.match(/^#{1,3} .+/gm) ?? []);
  return { path: context?.path, heading: headings.at(-1) };
}

export default withStill((model, el) => {
  const root = el.appendChild(make("div"));
  const send = (question) => model.send(question);
  const line = model.get("layout"); // scripted_widget.py says why answers come this way
  const where = () => whereInNotebook(line.widget_manager?.context, root);
  const { receive, close } = mount(root, { ...model.get("introduction"), where }, send);
  const listeners = {
    "msg:custom": (answer, buffers) => receive(answer, buffers?.[0]),
    comm_live_update: () => line.comm_live || close(),
  };
  line.on(listeners);
  if (!line.comm_live) close();
  return () => (line.off(listeners), close());
});
