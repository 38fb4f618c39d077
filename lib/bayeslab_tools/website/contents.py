"""What the front page says of the course. All of it is read from the pages of its notebooks."""

import dataclasses
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import Tag
from markupsafe import Markup
from nbformat import NotebookNode

from bayeslab_tools import identity
from bayeslab_tools.website import formulae, markdown, pages

_NUMBERED = re.compile(r"(\d\d|\d(?=[.:]| ?[·–—-] ))\s*[·.:–—-]?\s+(.+)")
_MINUTES = re.compile(r"(?i)\b(\d+) min(?:utes|s)?\b(?:[^.]*?\b(\d+) in all\b)?")


@dataclasses.dataclass(frozen=True)
class Listed:
    """One notebook's page."""

    name: Path
    id: str
    page: NotebookNode

    @property
    def address(self) -> str:
        return quote(self.name.with_suffix(".html").as_posix())

    @property
    def title(self) -> str:
        return pages.title(self.page)

    @property
    def number(self) -> str:
        numbered = _NUMBERED.fullmatch(self.title)
        return numbered[1] if numbered else self.name.stem.partition("_")[0]

    @property
    def topic(self) -> Markup:
        """The title without its number."""
        numbered = _NUMBERED.fullmatch(self.title)
        pieces = re.split(r"\\\((.*?)\\\)", numbered[2] if numbered else self.title)
        pieces[1::2] = [Markup(formulae.inline(tex)) for tex in pieces[1::2]]
        return Markup().join(pieces)

    @property
    def question(self) -> Markup:
        """The bold words with which the page opens, if it does."""
        return _words(self._opening().select_one(".lead"))

    @property
    def after_question(self) -> Markup:
        """The rest of the opening paragraph."""
        paragraph = self._opening().select_one("h1 + p")
        if paragraph and (lead := paragraph.select_one(".lead")):
            lead.extract()
        return _words(paragraph)

    @property
    def minutes(self) -> str:
        found = _MINUTES.search(self._opening().get_text())
        if not found:
            return ""
        return f"Main part {found[1]} min, all {found[2]} min" if found[2] else f"{found[1]} min"

    @property
    def is_paper(self) -> bool:
        return self.page.metadata.has_no_code

    def _opening(self) -> Tag:
        cell = next(cell for cell in self.page.cells if "title" in cell.metadata)
        return markdown.parsed(cell.metadata.html)


@dataclasses.dataclass
class CoursePart:
    name: str
    about: Markup = dataclasses.field(default_factory=Markup)
    lessons: list[Listed] = dataclasses.field(default_factory=list)


def entries(made: dict[Path, NotebookNode], folder: str) -> list[Listed]:
    here = {name: page for name, page in made.items() if name.parent == Path(folder)}
    ids = identity.of_all(here)
    return [Listed(name, ids[name], page) for name, page in here.items()]


def partner(entry: Listed, others: list[Listed]) -> Listed | None:
    """A lesson's sheet, or a sheet's solutions: it has the same name, or else the same number."""
    same_number = [other for other in others if other.name.stem[:3] == entry.name.stem[:3]]
    same_name = [other for other in same_number if other.name.stem == entry.name.stem]
    return next(iter(same_name or same_number), None)


def parts(lessons: list[Listed]) -> list[CoursePart]:
    """A cell tagged `part` names a part, and links to its lessons.

    A lesson that no part links to goes with the lesson before it.
    """
    found, part_of = [], dict[str, CoursePart]()
    for cell in (cell for lesson in lessons for cell in lesson.page.cells):
        if "part" not in cell.metadata.get("tags", []) or "html" not in cell.metadata:
            continue
        soup = markdown.parsed(cell.metadata.html)
        if not (name := soup.select_one("strong, b")):
            continue
        paragraph = name.find_parent("p")
        found.append(part := CoursePart(name.extract().get_text().strip(" .:"), _words(paragraph)))
        for link in soup.select(":is(table, ul, ol) a[href]"):
            part_of.setdefault(Path(unquote(urlsplit(str(link["href"])).path)).stem, part)
    found = found or [CoursePart("Lessons")]
    part = found[0]
    for lesson in lessons:
        part = part_of.get(lesson.name.stem, part)
        part.lessons.append(lesson)
    return [part for part in found if part.lessons]


def _words(element: Tag | None) -> Markup:
    """Its words, with their emphasis and formulae. They may go inside a link."""
    if element is None:
        return Markup()
    for link in element("a"):
        link.unwrap()
    return Markup(element.decode_contents().strip())
