"""Write a deck's page. It holds its own styles and pictures, so the presenter's window, which
copies from it, needs no network."""

import base64
import mimetypes
import sys
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import jinja2
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from bayeslab_draw import widget
from bayeslab_tools.course_settings import Settings
from bayeslab_tools.errors import CourseError
from bayeslab_tools.website import front_page, markdown, prose
from bayeslab_tools.website.decks import slides

_HERE = Path(__file__).parent
_SITE_STYLES = ("maths.css", "figures.css")
_STYLES = ("slides.css", "controls.css", "reading.css", "printing.css")
_SCRIPTS = (
    "fitting.js",
    "stage.js",
    "remote.js",
    "mirror.js",
    "controls.js",
    "keys.js",
    "start.js",
)


def write(
    notebook: NotebookNode,
    name: Path,
    published: list[Path],
    site: Path,
    settings: Settings,
    reveal: str | None,
) -> front_page.Deck:
    """`notebook` has run. `reveal` is the folder of reveal.js in the site, if it has one."""
    found = slides.of(notebook, prose.linker(name, published))
    if not found:
        raise CourseError(f"{name} has no slide: each of its cells is empty, skipped or a note")
    title = found[0].title or name.stem.replace("_", " ")
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
    body = templates.get_template("slides.html").render(slides=found, settings=settings)
    presenter = templates.get_template("presenter.html").render(
        title=title, style=_static("presenter.css"), script=_static("presenter.js")
    )
    page = templates.get_template("deck.html").render(
        title=title,
        settings=settings,
        download=quote(name.name),
        slides=_with_pictures_inside(body, name, site),
        setup=_setup(notebook),
        reveal=reveal,
        style=_style(),
        script=_static(*_SCRIPTS),
        presenter=presenter,
    )
    address = name.with_suffix(".html")
    (site / address).write_text(page, encoding="utf-8")
    return front_page.Deck(title, quote(address.as_posix()), f"{len(found)} slides")


def _static(*names: str) -> str:
    return "\n".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in names)


def _style() -> str:
    shared = [(_HERE.parent / "static" / name).read_text(encoding="utf-8") for name in _SITE_STYLES]
    colours = HtmlFormatter(style="a11y-high-contrast-light").get_token_style_defs(".highlight")
    return "\n".join([widget.STYLE, *shared, *colours, _static(*_STYLES)])


def _setup(notebook: NotebookNode) -> str:
    """What explorers.js should run. It comes with the last explorer, which may be on no slide."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    text = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    return str(markdown.parsed(text).find(id="explorers-setup") or "")


def _with_pictures_inside(body: str, name: Path, site: Path) -> str:
    soup = markdown.parsed(body)
    for setup in soup.find_all(id="explorers-setup"):
        setup.decompose()
    for link in soup.select("a[href]:not([href^='#'])"):
        link["target"] = "_blank"  # leaving the deck would stop its Python
    for image in soup.select("img[src]"):
        source = str(image["src"])
        del image["loading"]
        if urlsplit(source).netloc:
            print(f"{name}: {source} needs a network. Put it in images/", file=sys.stderr)
        elif not urlsplit(source).scheme:
            path = site / name.parent / unquote(urlsplit(source).path)
            if path.resolve().is_relative_to(site.resolve()) and path.is_file():
                content = base64.b64encode(path.read_bytes()).decode()
                image["src"] = f"data:{mimetypes.guess_type(path)[0]};base64,{content}"
    return str(soup)
