// The bar at the foot of JupyterLite's pages, and its messages.

const make = (tag, properties, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  return node.append(...children), node;
};
const button = (words, onclick) => make("button", { onclick }, words);
const notebookAddress = (path) =>
  new URL(`notebooks/index.html?${new URLSearchParams({ path })}`, jupyterTop).href;
const linkTo = (path) => make("a", { href: notebookAddress(path) }, nameOf(path));

const bar = make("div", { className: "bayeslab-bar" });
const messages = new Map();
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
parsed.then(() => document.body.append(bar));

// Each topic has one message at most, and no parts remove it. No message takes the keyboard, as a
// dialog would, so typing never presses its buttons.
function say(topic, ...parts) {
  const message = make("div", { className: "bayeslab-message", role: "alert" }, ...parts);
  message.dataset.topic = topic;
  if (messages.get(topic)?.isEqualNode(message)) return;
  messages.get(topic)?.remove();
  messages.delete(topic);
  if (parts.length) bar.prepend(messages.set(topic, message).get(topic));
}

// A message that stays until it has been read.
const tell = (topic, ...parts) => say(topic, ...parts, " ", button("OK", () => say(topic)));
