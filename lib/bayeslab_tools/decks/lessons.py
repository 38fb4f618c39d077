"""Find a course's lessons by their topics, and their parts by a few words."""

import ast
import contextlib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import guesses, identity, kernel, notebook_files
from bayeslab_tools.decks import plan, prose
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, outgoing

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_SAME_SIGN = str.maketrans("‘’“”–−", "''\"\"--")


@dataclass(eq=False)
class LessonPart:
    kinds: set[str]  # the directives that can take it
    cells: list[NotebookNode]
    heading: str  # of its section
    text: str  # a formula, a paragraph, or all that can be searched
    names: tuple[str, ...] = ()  # that it answers to exactly, the best first
    about: str = ""  # the words that describe it best


class SourceLesson:
    def __init__(self, path: Path, notebook: NotebookNode, id: str) -> None:
        self.path, self.stored, self.id = path, notebook, id
        self.topic = _topic(path.stem)

    @functools.cached_property
    def cells(self) -> list[NotebookNode]:
        """With the outputs that its code gives. Each heading starts a cell, and notes are gone."""
        notebook = nbformat.from_dict(self.stored)
        notebook_files.normalise(notebook)
        if not outgoing.is_as_refreshed(notebook):
            kernel.execute(notebook, self.path)
        return [piece for cell in notebook.cells for piece in _pieces(cell)]

    @functools.cached_property
    def parts(self) -> list[LessonPart]:
        found, heading = [], ""
        cells = [cell for cell in self.cells if not notebook_files.is_note(cell)]
        for at, cell in enumerate(cells):
            if level := heading_level(cell):
                heading = cell.source.partition("\n")[0].strip("# ")
                ends = (n for n in range(at + 1, len(cells)) if _ends(cells[n], level))
                section = cells[at : next(ends, None)]
                short = heading.partition(": ")[2] or heading
                found.append(LessonPart({"section"}, section, heading, heading, (heading, short)))
            found += _code(cell, heading) if cell.cell_type == "code" else _prose(cell, heading)
        return found

    def find(self, kind: str, words: str) -> LessonPart:
        if len(found := self._matches(kind, words)) == 1:
            return found[0]
        if found:
            lines = [self.line(kind, part) for part in found]
            cause = f'{len(found)} parts of {self.topic} fit "@{kind} {words}". Write one of these:'
        else:
            lines = [self.line(kind, part) for part in self.parts if kind in part.kinds]
            others = [k for k in plan.PARTS if words and len(self._matches(k, words)) == 1]
            hint = (
                f' Did you mean "@{others[-1 if kind == "code" else 0]} {words}"?' if others else ""
            )
            cause = f'{self.topic} has no "@{kind} {words}".{hint} It has:'
        raise CourseError("\n  ".join([cause, *(lines or [f"no {kind} at all"])]))

    def _matches(self, kind: str, words: str) -> list[LessonPart]:
        """By a name; or else by words in the part; or else by words in its section's heading."""
        wanted = _plain(words)
        parts = [part for part in self.parts if kind in part.kinds and wanted]
        return (
            [part for part in parts if words in (*part.names, part.cells[0].id)]
            or [part for part in parts if wanted in map(_plain, part.names)]
            or [part for part in parts if wanted in _plain(part.text)]
            or [part for part in parts if wanted in _plain(part.heading)]
        )

    def line(self, kind: str, part: LessonPart) -> str:
        """A line for a plan that takes this part, with a comment on what it is."""
        # Numbers are passed over, because they change with the givens.
        runs = [run.split() for run in re.split(r"\S*\d\S*|\n", part.about)]
        phrases = [
            " ".join(run[start : start + count]).rstrip(".,:;")
            for count in (7, 12)
            for run in sorted(runs, key=lambda run: len(run) < 4)
            for start in range(max(len(run) - count, 0) + 1)
        ]
        if kind in ("section", "explorer", "code", "table", "result", "output"):
            choices = [*part.names, part.heading, *phrases]
        else:
            whole = " ".join(part.about.split()).rstrip(".,")
            is_short = kind == "formula" and len(whole) <= 90
            choices = [whole if is_short else "", *phrases, *part.names]
        choices += [part.heading, part.cells[0].id, " ".join(part.text.split())]
        words = next((each for each in choices if self._matches(kind, each) == [part]), choices[-1])
        about = " ".join((part.cells[0].source if kind == "code" else part.about).split())
        if about.rstrip(".,") in ("", words):
            return f"@{kind} {words}"
        about = about if len(about) <= 90 else f"{about[:87]}..."
        return f"@{kind} {words}   <!-- {about.replace('-->', '->').replace('`', '')} -->"


class Shelf:
    """The lessons of one course."""

    def __init__(self, course: Path) -> None:
        notebooks, self._unreadable = {}, {}
        for path in contents.notebooks(course):
            try:
                notebooks[path] = notebook_files.read(path)
            except CourseError as error:
                self._unreadable[_topic(path.stem)] = error
        ids = identity.of_all(notebooks)
        self.lessons = [SourceLesson(path, each, ids[path]) for path, each in notebooks.items()]

    def find(self, name: str) -> SourceLesson:
        """By its topic, a topic that it had before, or its id. Any number in front is ignored."""
        topic = _topic(name.removesuffix(".ipynb"))
        if topic in self._unreadable:
            raise self._unreadable[topic]
        found = [each for each in self.lessons if topic == each.topic or name == each.id] or [
            each
            for each in self.lessons
            if topic in map(_topic, identity.former_names(each.stored, each.path))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            listed = [f"{each.id}  (for {each.path.name})" for each in found]
            cause = f"two lessons have the topic {topic}. Give the id of one:"
        else:
            listed = [f"{each.topic}  (for {each.path.name})" for each in self.lessons]
            cause = f'there is no lesson "{name}". Give the topic, since a number may change:'
        raise CourseError("\n  ".join([cause, *listed]))


def heading_level(cell: NotebookNode) -> int:
    heading = _HEADING.match(cell.source) if cell.cell_type == "markdown" else None
    return len(heading[1]) if heading else 0


def explorer_call(source: str) -> ast.Call | None:
    """The `explore(...)` with which a cell ends."""
    with contextlib.suppress(SyntaxError):
        match ast.parse(source).body[-1:]:
            case [ast.Expr(ast.Call(ast.Name("explore") | ast.Attribute(_, "explore")) as call)]:
                return call
    return None


def opened_at(source: str, control: str, value: str) -> str:
    """A cell that ends with an explorer, changed so that one control opens at `value`."""
    last = ast.parse(source).body[-1]
    lines = source.encode().split(b"\n")  # since ast counts bytes
    assert last.end_lineno
    line, end = lines[last.end_lineno - 1], last.end_col_offset
    call = f".open_at({control!r}, {value!r})".encode()
    lines[last.end_lineno - 1] = line[:end] + call + line[end:]
    return b"\n".join(lines).decode()


def shown_text(cell: NotebookNode) -> str:
    return "".join(
        output.get("text", "") + output.get("data", {}).get("text/plain", "")
        for output in cell.outputs
        if output.get("name") != "stderr"
    )


def _ends(cell: NotebookNode, level: int) -> bool:
    """The lesson's title is a section by itself."""
    return 0 < heading_level(cell) <= max(level, 2)


def _topic(name: str) -> str:
    return re.sub(r"^\d+[_ ]", "", name).casefold().replace(" ", "_")


def _plain(text: str) -> str:
    return re.sub(r"[\s*`\"]", "", text.translate(_SAME_SIGN)).casefold()


def _pieces(cell: NotebookNode) -> Iterator[NotebookNode]:
    if cell.cell_type == "code" and cell.source.strip():
        yield cell
    elif cell.cell_type == "markdown" and not notebook_files.is_note(cell):
        pieces: list[list[str]] = [[]]
        for line, is_fenced in prose.lines(prose.without_comments(cell.source)):
            is_folded = sum(s.count("<details") - s.count("</details") for s in pieces[-1]) > 0
            if _HEADING.match(line) and not (is_fenced or is_folded):
                pieces.append([])
            pieces[-1].append(line)
        for at, text in enumerate(filter(None, ("\n".join(each).strip() for each in pieces))):
            metadata = {} if at else cell.metadata
            yield nbformat.from_dict({**cell, "source": text, "metadata": metadata})


def _prose(cell: NotebookNode, heading: str) -> list[LessonPart]:
    if guess := guesses.parse(cell.source):
        return [LessonPart({"guess"}, [cell], heading, guess.question, about=guess.question)]
    found = [
        LessonPart({"formula"}, [cell], heading, each, about=each.strip("$"))
        for each in prose.formulas(cell.source)
    ]
    return found + [
        LessonPart({"text"}, [cell], heading, each, about=each)
        for each in re.split(r"\n{2,}", cell.source)
        if not (_HEADING.fullmatch(each) or re.match("</?details", each))
    ]


def _code(cell: NotebookNode, heading: str) -> list[LessonPart]:
    formats = {name for output in cell.outputs for name in output.get("data", {})}
    html = "".join(output.get("data", {}).get("text/html", "") for output in cell.outputs)
    alts = [
        each["alt"]
        for output in cell.outputs
        for each in output.get("metadata", {}).values()
        if isinstance(each, dict) and each.get("alt")
    ]
    assigned = re.findall(r"(?m)^(\w+)(?:, \w+)* = ", cell.source)
    functions = re.findall(r"(?m)^def (\w+)", cell.source)
    names = [*cell.metadata.get("tags", []), *functions, *sorted(assigned, key=len, reverse=True)]
    kinds = {"code", "output"} if cell.outputs else {"code"}
    call = explorer_call(cell.source)
    if call or re.search(r"(?m)^Explorer \(", shown_text(cell)):
        kinds.add("explorer")
        names = (
            [each.id for each in call.args if isinstance(each, ast.Name)][::-1] if call else names
        )
    elif any(name.startswith("image/") for name in formats):
        kinds.add("figure")
    elif "<table" in html:
        kinds.add("table")
    elif cell.outputs:
        kinds.add("result")
    about = "\n".join(alts) if alts and "explorer" not in kinds else shown_text(cell)
    text = "\n".join([cell.source, *alts, shown_text(cell)])
    return [LessonPart(kinds, [cell], heading, text, tuple(names), about)]
