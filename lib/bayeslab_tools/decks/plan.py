"""Read a plan: Markdown in which a heading starts a slide, and a line with @ is a directive."""

import difflib
import re
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab_data.decoding import decode
from bayeslab_tools.decks import prose
from bayeslab_tools.errors import CourseError

OUTPUTS = ("figure", "table", "result", "explorer", "output")
PARTS = ("section", "guess", "formula", "text", "code", *OUTPUTS)
DIRECTIVES = (
    *("lesson", *PARTS, "set", "ask", "right", "wrong"),
    *("pause", "answer", "minute", "notes", "public"),
)
_MOST_BYTES = 1_000_000
_DIRECTIVE = re.compile(r"\s*@\s*([A-Za-z]+)\b:?(.*)")
_HEADING = re.compile(r" {0,3}(##|#(?=\s))(?!#)\s*(.*?)(?:\s+#+)?\s*")


@dataclass
class PlanStep:
    """A heading or a directive, with the lines under it. A heading's kind is "#" or "##"."""

    kind: str
    words: str
    place: str  # the file and the line, for messages
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n").rstrip()

    @property
    def words_and_text(self) -> str:
        return "\n".join([self.words, *self.lines]).strip("\n").rstrip()

    def error(self, message: object) -> CourseError:
        return CourseError(f"{self.place}: {message}")


def read(path: Path) -> list[PlanStep]:
    """The steps, of which the first is the title."""
    if path.stat().st_size > _MOST_BYTES:
        raise CourseError(f"{path} is too long for a plan, which may have 1 MB")
    text = "\n".join(decode(path.read_bytes()).text.splitlines()).lstrip("\ufeff")
    steps = [PlanStep("", "", f"{path}, line 1")]
    lines = prose.lines(prose.without_comments(text))
    mistyped = []
    for number, (line, is_fenced) in enumerate(lines, start=1):
        place = f"{path}, line {number}"
        if sign := re.search("[\0-\b\x0e-\x1f]", line):
            raise CourseError(
                f"{place}: delete the character {sign[0]!r}, or save it as plain text"
            )
        if not is_fenced and "<!--" in prose.outside_code(line):
            raise CourseError(f"{place}: this comment has no --> to end it")
        if not is_fenced and (heading := _HEADING.fullmatch(line)):
            steps.append(PlanStep(heading[1], heading[2], place))
        elif not is_fenced and (directive := _DIRECTIVE.fullmatch(line)):
            steps.append(PlanStep(directive[1].lower(), directive[2].strip(), place))
            if steps[-1].kind not in DIRECTIVES:
                mistyped.append(_no_such(steps[-1]))
        elif not is_fenced and prose.is_only_images(line):  # or it would join a bullet above it
            steps[-1].lines += ["", line.strip(), ""]
        else:
            steps[-1].lines.append(line if line.strip() else "")
    if mistyped:
        listed = ", ".join(f"@{name}" for name in DIRECTIVES)
        raise CourseError("\n".join([*mistyped, f"The directives are: {listed}"]))
    if prose.lines(prose.without_comments(text) + "\n.")[-1][1]:
        raise steps[-1].error("a block of code under this line has no ``` to end it")
    if steps[0].text or len(steps) == 1 or steps[1].kind != "#":
        raise steps[0].error("a plan starts with its title, as in: # Bayes' rule")
    return steps[1:]


def _no_such(step: PlanStep) -> str:
    near = difflib.get_close_matches(step.kind, DIRECTIVES, n=1)
    hint = f" Did you mean @{near[0]}?" if near else ""
    return f"{step.place}: there is no directive @{step.kind}.{hint}"
