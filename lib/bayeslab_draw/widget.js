// An explorer in a notebook. widget.py puts dragging.js, explorer.js and still.js before this.

export default withStill((model, el) => {
  const root = el.appendChild(make("div"));
  const send = (question) => model.send(question);
  const { receive, close } = mount(root, model.get("introduction"), send);
  const line = model.get("layout"); // scripted_widget.py says why answers come this way
  const listeners = {
    "msg:custom": (answer, buffers) => receive(answer, buffers?.[0]),
    comm_live_update: () => line.comm_live || close(),
  };
  line.on(listeners);
  if (!line.comm_live) close();
  return () => (line.off(listeners), close());
});
