"""The shipped decks, slide by slide, with what a lecturer would read and move on each."""

import ast
import contextlib
import functools
import re
import sys
from types import ModuleType, SimpleNamespace
from unittest import mock

import nbformat
import numpy as np

from bayeslab_draw import lesson_names, opening
from bayeslab_draw.explorer import Explorer
from bayeslab_tools.notebook_files import slide_type
from support import formulas
from support.lessons import LESSONS, NOTEBOOKS

TOPICS = ["week_6", "supervised_learning_part_1", "supervised_learning_part_2"]
DECKS = {topic: next(NOTEBOOKS.glob(f"lectures/??_{topic}.ipynb")) for topic in TOPICS}
_DISPLAYED = r"(?s)\$\$.*?\$\$"
# Numbers that only name something, and the small ones of a symbol such as $w_0$ or $\sigma^2$.
_NOT_CLAIMS = (
    r"Week 6|(?i:part|lesson|sheet|chapters?) \d+(?: and \d+)?|(?m:^\d\. |\| \d\d \|$)"
    r"|50 minutes|[_^]\d|0–1 loss|class 1|mean 0\b"
)


class Slide:
    def __init__(self, first):
        self.title = first.source.partition("\n")[0].lstrip("# ")
        self.minute = first.metadata.get("bayeslab", {}).get("minute")
        self.cells, self.notes = [], ""
        self.shown = self.names = None  # after `run`: the last output, and its lesson's variables
        self._checked = []

    @property
    def text(self):
        return "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")

    def says(self, *claims):
        """Each is on the slide or in its notes, with no digit more or less."""
        for claim in claims:
            pattern = rf"(?<![\d.]){re.escape(claim)}(?!\.?\d)"
            assert re.search(pattern, f"{self.text}\n{self.notes}"), claim
            self._checked.append(claim)

    def formula(self, piece):
        (found,) = (each for each in re.findall(_DISPLAYED, self.text) if piece in each)
        self._checked.append(found)
        return found.strip("$")

    def holds(self, piece, values, **options):
        assert formulas.holds(self.formula(piece), values, **options)

    def picks(self, piece, values):
        """For each line of a formula with arg max or arg min, the hypothesis that it picks."""
        lines = re.findall(
            r"\\arg\\(max|min)_\S+ \\; (.*?)(?:&&|\\\\|$)", self.formula(piece), re.M
        )
        choose = {"max": np.argmax, "min": np.argmin}
        return [choose[way](formulas.value_of(tex, values)) for way, tex in lines]

    def unchecked(self):
        """The numbers and formulas that no test has asked about, here or in a lesson."""
        text = f"{self.text}\n{self.notes}"
        for claim in sorted(self._checked, key=len, reverse=True):
            text = text.replace(claim, " ")
        own = [each for each in re.findall(_DISPLAYED, text) if each not in _lessons_text()]
        lines = re.sub(_DISPLAYED, "", text).split("\n")
        if "**The answer is" in self.text:  # a lesson's own guess
            lines = [line for line in lines if _unlettered(line) not in _lessons_text()]
        text = re.sub(_NOT_CLAIMS, " ", "\n".join(lines))
        return own + re.findall(r".{0,25}\d.{0,15}", text)

    def at(self, settings=()):
        """The explorer's picture, with controls moved. Each is a label, and what it then shows."""
        controls = self.shown.controls
        state = {name: control.start for name, control in controls.items()}
        for label, words in dict(settings).items():
            name = opening.control_called(label, controls)
            state[name] = opening.state_for(str(words), controls[name])
        return self.shown.picture_at(state)

    def ends(self, label):
        """What a slider shows at its left end, and at its right end."""
        words = self.shown.controls[opening.control_called(label, self.shown.controls)].words
        return words[0], words[-1]

    def opens_at(self, *settings):
        assert isinstance(self.shown, Explorer)
        assert [each for each in settings if each not in self.shown.setting_in_words()] == []


def _unlettered(line):
    return re.sub(r"^(- )?\*\*(The answer is )?[A-Z]\.\*\* ", "", line)


@functools.cache
def _lessons_text():
    cells = [cell for path in LESSONS.values() for cell in nbformat.read(path, 4).cells]
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def slides_of(topic):
    slides = []
    for cell in nbformat.read(DECKS[topic], 4).cells:
        if slide_type(cell) == "slide":
            slides.append(Slide(cell))
        if slide_type(cell) == "notes":
            slides[-1].notes += cell.source
        else:
            slides[-1].cells.append(cell)
    return slides


@functools.cache
def run(topic):
    """The slides by their titles, after one run in this process, which the deck's tests share."""
    slides, main = slides_of(topic), sys.modules["__main__"]
    with (
        contextlib.chdir(DECKS[topic].parent),
        mock.patch.dict(lesson_names._modules, clear=True),
        contextlib.ExitStack() as stack,
    ):
        stack.callback(sys.modules.__setitem__, "__main__", main)
        sys.modules["__main__"] = ModuleType("__main__")
        for slide in slides:
            for cell in slide.cells:
                if cell.cell_type == "code":
                    slide.shown = _value_of(cell.source, vars(sys.modules["__main__"]))
            slide.names = SimpleNamespace(**vars(sys.modules["__main__"]))
    return {slide.title: slide for slide in slides}


def _value_of(source, names):
    code = ast.parse(source)
    last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, "", "exec"), names)
    return eval(ast.unparse(last), names) if last else None


class Checks:
    """`@checks("A title")` marks the function that checks that slide and its notes."""

    def __init__(self, topic):
        self.topic, self._by_title = topic, {}
        self.titles = [slide.title for slide in slides_of(topic)]

    def __call__(self, title):
        assert title in self.titles, f"no slide is called {title}"
        return lambda check: self._by_title.setdefault(title, check)

    def verify(self, title):
        """A slide with no function must have no explorer, and no number or formula of its own."""
        slide = run(self.topic)[title]
        is_explorer = isinstance(slide.shown, Explorer)
        if is_explorer or title in self._by_title:
            self._by_title[title](slide)
        assert slide.unchecked() == [], slide.unchecked()
        if is_explorer:
            steps = " ".join(re.findall(r"\*\*Do:\*\*.*", slide.notes))
            named = set(re.findall(r"(?<!\*)\*(\w[^*]*)\*(?!\*)", steps))
            assert steps and named <= {each.label for each in slide.shown.controls.values()}
