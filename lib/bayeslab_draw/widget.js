// An explorer in a notebook. widget.py puts dragging.js, explorer.js and still.js before this.

export default withStill((model, el) => {
  const root = el.appendChild(make("div"));
  const send = (question) => model.send(question);
  const line = model.get("layout"); // scripted_widget.py says why answers come this way
  const lesson = () => line.widget_manager?.context?.path ?? "";
  const { receive, close } = mount(root, { ...model.get("introduction"), lesson }, send);
  const listeners = {
    "msg:custom": (answer, buffers) => receive(answer, buffers?.[0]),
    comm_live_update: () => line.comm_live || close(),
  };
  line.on(listeners);
  if (!line.comm_live) close();
  return () => (line.off(listeners), close());
});
