// The corner of a slide: its number, which opens a list of all the slides, and three buttons.

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (sign, title, onclick) => make("button", { title, ariaLabel: title, onclick }, sign);

// A slide's heading, or else its first words.
function titleOf(cells) {
  const texts = cells.filter((cell) => cell.model.type === "markdown");
  const source = texts.map((cell) => cell.model.sharedModel.getSource()).join("\n");
  if (!source) return cells[0].inputHidden ? "(a picture)" : "(code)";
  const line = source.match(/^#+ +(.*)/m)?.[1] ?? source.trim().split("\n")[0];
  const words = line.replace(/\[(.*?)\]\(.*?\)/g, "$1").replace(/<.*?>|[*`$\\]/g, "");
  return words.length > 60 ? `${words.slice(0, 60)}…` : words;
}

export class Bar {
  #number = make("span", { role: "status" });
  #list = make("select", { title: "Go to a slide", ariaLabel: "Go to a slide" });

  constructor(show, leave) {
    this.#list.onchange = () => show.jump(this.#list.selectedIndex + 1);
    const exit = button("×", "Leave slide mode", leave);
    exit.tabIndex = -1; // a keyboard has Escape, and a stray Tab and Enter must not leave
    this.node = make(
      "nav",
      { className: "bayeslab-show-bar", ariaLabel: "Slides", tabIndex: -1 },
      exit,
      button("‹", "Back", () => show.move(-1)),
      button("›", "Forward", () => show.move(1)),
      make("div", {}, this.#number, this.#list),
    );
  }

  list(slides) {
    const options = slides.map((steps, at) => new Option(`${at + 1}. ${titleOf(steps.flat())}`));
    this.#list.replaceChildren(...options);
  }

  showNumber(number) {
    this.#list.selectedIndex = number - 1;
    this.showTyped("");
  }

  // The digits of a slide's number, while they are being typed.
  showTyped(digits) {
    const { selectedIndex, length } = this.#list;
    this.#number.textContent = digits ? `Go to ${digits} ⏎` : `${selectedIndex + 1} / ${length}`;
  }
}
