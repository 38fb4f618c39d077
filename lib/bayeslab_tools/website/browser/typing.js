// Jupyter's double click shows a Markdown cell's source, but leaves the keys as shortcuts: typing
// "odd" would delete the cell. This puts the cursor in the source. JupyterLab has this file too.
{
  const UNANSWERED = "YOUR ANSWER HERE";
  const DOUBLE_TAP = 500; // milliseconds
  let [lastTap, thisTap] = [{}, {}];

  // By now, Jupyter may have taken the event's target out of the cell.
  const cellOf = (event) => event.composedPath().find((node) => node.matches?.(".jp-MarkdownCell"));
  const isUnanswered = (node) => node?.textContent.trim() === UNANSWERED;

  // What is typed replaces the placeholder, and is added to any other text.
  const placeCursor = (editor) => {
    editor.focus();
    getSelection().selectAllChildren(editor);
    if (!isUnanswered(editor)) getSelection().collapseToEnd();
  };

  addEventListener("dblclick", (click) => {
    const editor = cellOf(click)?.querySelector(".cm-content");
    if (editor && (isUnanswered(editor) || editor !== document.activeElement)) placeCursor(editor);
  });

  // One click opens the placeholder. And not every phone makes a double click of two taps.
  addEventListener("click", (click) => {
    const cell = cellOf(click);
    const isSecondTap = cell === lastTap.cell && click.timeStamp - lastTap.time < DOUBLE_TAP;
    if (!cell || click.shiftKey || click.target.closest("a, summary, button, .jp-Toolbar")) return;
    const text = click.target.closest(".jp-RenderedMarkdown, .cm-content");
    if (text && (isUnanswered(text) || isSecondTap)) {
      text.dispatchEvent(new MouseEvent("dblclick", { bubbles: true }));
    }
  });

  addEventListener("touchend", (touch) => {
    [lastTap, thisTap] = [thisTap, { cell: cellOf(touch), time: touch.timeStamp }];
  });
}
