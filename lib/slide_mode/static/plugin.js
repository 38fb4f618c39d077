// Starts and ends slide mode, and remembers the place. The button is in ../schemas.

import { Input } from "./input.js";
import { Show } from "./show.js";

const COMMAND = "bayeslab:present";

// The id of the cell that was last clicked or presented. It outlasts a reload of the page.
const placeKey = (panel) => `bayeslab-slide-mode 1 ${panel.context.path}`;
const remember = (panel) => sessionStorage.setItem(placeKey(panel), panel.content.activeCell?.model.id);

// Opening a notebook selects its first cell, and Run All its last. Neither is the lecturer's choice.
function startingCell(panel) {
  const { activeCell, widgets } = panel.content;
  if (activeCell !== widgets[0] && activeCell !== widgets.at(-1)) return activeCell;
  return widgets.find((cell) => cell.model.id === sessionStorage.getItem(placeKey(panel)));
}

function activate({ commands, shell }) {
  const currentPanel = () => (shell.currentWidget?.hasClass("jp-NotebookPanel") ? shell.currentWidget : null);
  let show, input;
  let hasJustLeft = false;

  function start() {
    const panel = currentPanel();
    if (show || !panel?.context.isReady) return;
    show = new Show(panel, startingCell(panel), stop);
    input = new Input(show, commands, stop);
  }

  function stop() {
    if (!show) return;
    input.close();
    show.close();
    if (!show.panel.isDisposed) remember(show.panel);
    [show, input, hasJustLeft] = [null, null, true];
  }

  commands.addCommand(COMMAND, {
    label: "Toggle Deck",
    caption: "Toggle Deck",
    iconClass: "bayeslab-deck-icon",
    isEnabled: () => Boolean(currentPanel()),
    execute: () => (show ? stop() : start()),
  });
  shell.currentChanged?.connect(stop);
  addEventListener("pagehide", stop);

  function outsideSlideMode(event) {
    const panel = currentPanel();
    if (event.type === "click" && panel?.content.activeCell?.node.contains(event.target)) remember(panel);
    if (event.type === "pointerdown") hasJustLeft = false;
    if (event.type !== "keydown" || event.key === "Shift") return;
    // One button of a clicker sends Escape and F5 in turn. F5 would reload the page.
    if (hasJustLeft && event.key === "F5") {
      event.preventDefault();
      start();
    }
    hasJustLeft = false;
  }

  // These listen from the start, so that they come before any explorer's listeners.
  for (const type of Input.EVENTS) {
    addEventListener(type, (event) => (input ? input.handle(event) : outsideSlideMode(event)), true);
  }
}

export const plugin = { id: "bayeslab-slide-mode:plugin", autoStart: true, activate };
