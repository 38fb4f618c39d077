// A button that sends a file to Python, one piece at a time. upload.py is the other half.

const PIECE = 2 ** 19; // bytes. Jupyter drops a message of over 10 MB, and shows no error
const PATIENCE = 3000; // milliseconds without an answer, before the reader is told

export default {
  render({ model, el }) {
    const make = (tag, properties) =>
      el.appendChild(Object.assign(document.createElement(tag), properties));
    const input = make("input", { type: "file", hidden: true });
    const className = "jupyter-widgets jupyter-button widget-button";
    const button = make("button", { className, textContent: "Upload", onclick: () => input.click() });
    const status = make("span", { role: "status" });
    button.style.width = "auto";
    const say = (words, isProblem) => {
      status.textContent = words;
      status.style = isProblem ? "color: var(--jp-error-color1, #d32f2f); font-weight: bold" : "";
    };
    let file, upload, slow;

    const send = async (at) => {
      const { name, size } = file;
      const message = { upload, name, size, at };
      say(`Sending ${name}: ${Math.floor((100 * at) / (size || 1))}%`);
      const piece = await file.slice(at, at + PIECE).arrayBuffer().catch(() => null);
      if (!piece) return say(`${name} could not be read. Save it, and upload it again.`, true);
      if (message.upload !== upload) return; // another file has been chosen
      const waiting = `${name} is waiting for Python. If no cell is running, run this one again.`;
      slow = setTimeout(say, PATIENCE, waiting);
      model.send(message, undefined, [piece]);
    };
    input.onchange = () => {
      if (!input.files.length) return;
      clearTimeout(slow);
      [file, upload] = [input.files[0], Math.random().toString(36)];
      input.value = ""; // so that the same file can be sent again
      send(0);
    };
    const receive = (answer) => {
      if (answer.upload !== upload) return;
      clearTimeout(slow);
      if (answer.problem) say(answer.problem, true);
      else if (answer.have < file.size) send(answer.have);
      else say("");
    };
    const line = model.get("layout");
    line.on("msg:custom", receive);
    return () => (line.off("msg:custom", receive), clearTimeout(slow));
  },
};
