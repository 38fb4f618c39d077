"""Write the front page and the help page, and list every page for the sidebar."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode

from bayeslab_tools import course_settings
from bayeslab_tools.website import contents, front_pictures, page_links, prose
from bayeslab_tools.website.answering import PRACTICE_PAGE, practice
from bayeslab_tools.website.pages import Python

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclasses.dataclass(frozen=True)
class Deck:
    title: str
    address: str  # from the top of the site
    detail: str = ""


def write(
    sources: Path, site: Path, made: dict[Path, NotebookNode], python: Python, decks: Sequence[Deck]
) -> None:
    """`made` has what `pages.page` gave for each notebook."""
    lessons, sheets, solutions = (
        contents.entries(made, folder) for folder in (".", "exercises", "solutions")
    )
    parts = contents.parts(lessons)
    papers = [sheet for sheet in sheets if sheet.is_paper]
    sheets = [sheet for sheet in sheets if not sheet.is_paper]
    has_practice = practice.write(sources, lessons, sheets, papers + solutions)
    html = _TEMPLATES.get_template("front.html").render(
        course=course_settings.read(sources),
        first=next(iter(lessons or sheets or papers), None),
        opening=front_pictures.opening(lessons),
        parts=parts,
        picture=lambda lesson: front_pictures.card(lesson, site),
        partner=contents.partner,
        download=_download,
        practice=f"{PRACTICE_PAGE}.html" if has_practice else "",
        decks=decks,
        lessons=lessons,
        sheets=sheets,
        papers=papers,
        solutions=solutions,
    )
    listed = [(part.name, _names(part.lessons)) for part in parts]
    listed += [("Test yourself", [PRACTICE_PAGE] if has_practice else [])]
    listed += [("Exercise sheets", _names(sheets)), ("Papers", _names(papers))]
    listed += [("Solutions", _names(solutions)), ("Help", ["running"])]
    sidebar = [_in_sidebar(caption, names) for caption, names in listed if names]
    (sources / "index.md").write_text("\n\n".join([prose.raw(html), *sidebar]), encoding="utf-8")
    (sources / "running.md").write_text(_help(python), encoding="utf-8")


def _names(entries: list[contents.Listed]) -> list[str]:
    return [entry.name.with_suffix("").as_posix() for entry in entries]


def _in_sidebar(caption: str, names: list[str]) -> str:
    options = [":hidden:", f":caption: {json.dumps(caption, ensure_ascii=False)}"]
    return "\n".join(["```{toctree}", *options, *names, "```"])


def _download(entry: contents.Listed) -> Markup:
    label = f"Download the notebook {entry.title}"
    return Markup(page_links.download(entry.name.as_posix(), "notebook", label))


def _help(python: Python) -> str:
    """The help page, without what this build cannot do."""
    text = Path(__file__).with_name("running.md").read_text(encoding="utf-8")
    heading, in_browser, rest = re.split("<!-- .* -->", text)
    return heading + (in_browser if python else "") + rest
