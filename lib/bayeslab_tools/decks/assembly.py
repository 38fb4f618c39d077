"""Follow a plan's steps, to make the cells of its deck. Nothing of the deck is run here."""

import json
import re
import string
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import guesses, notebook_files
from bayeslab_tools.decks import lessons, links, plan, prose, record, sections
from bayeslab_tools.decks.lesson_code import LessonCode
from bayeslab_tools.decks.plan import PlanStep
from bayeslab_tools.decks.slides import Slides
from bayeslab_tools.errors import CourseError

_SET_UP = """from bayeslab import written_for  # if this line fails, install a newer bayeslab

written_for("0.3")"""
_IMPORT = "from bayeslab import use_lesson"
_FOLDED = re.compile(r"<details[^>]*>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
_OWN_CODE = re.compile(r"(`{3,}|~{3,})[^\n]*\n(.*?)\n *\1(.*)", re.DOTALL)
_AFTER_NOTES = ("#", "##", "section", "lesson", "minute", "notes", "public")


class Assembly:
    """The lessons whose ids are in `cautious` run all their code up to each part."""

    def __init__(self, path: Path, shelf: lessons.Shelf, cautious: Collection[str] = ()) -> None:
        self.slides = Slides()
        self.codes: dict[str, LessonCode] = {}  # by the id of the lesson
        self.places: dict[str, str] = {}  # for the id of a code cell, its line in the plan
        self.originals: dict[str, tuple[str, str]] = {}  # and its lesson, with what that shows
        # Cells that run after the deck's, and are not kept. Some print a number for the text.
        self.workings = Slides()
        self.numbers: list[tuple[NotebookNode, bool]] = []  # each, and whether it is in maths
        self._course, self._shelf, self._cautious = notebook_files.above(path), shelf, cautious
        self._code = LessonCode(None, "none", False)
        self._running: LessonCode | None = None
        self._asked: list[tuple[PlanStep, LessonCode, str, bool, dict[str, str]]] = []
        self._steps = plan.read(path)
        self._byline = record.byline(self._course)  # here, as its mistakes are not the plan's
        self._latest_minute = 0.0
        self.is_public = any(step.kind == "public" for step in self._steps)
        self._begin()
        while self._steps:
            self._step = self._steps.pop(0)
            try:
                self._follow(self._step)
            except CourseError as error:
                raise self._step.error(error) from None
        self._end()
        self._work_out_numbers()

    def _begin(self) -> None:
        """Start what a heading starts: one slide, or the several of a section or a guess."""
        self._first = len(self.slides.cells)
        self._minute: float | None = None
        self._notes: list[str] | None = None
        self._beside: dict[str, str] = {}  # for each lesson, the last of its code cells here
        self._explorers: list[NotebookNode] = []
        self._is_full = False

    def _end(self) -> None:
        cells = self.slides.cells
        starts = [c for c in cells[self._first :] if notebook_files.slide_type(c) == "slide"]
        if self._minute is not None:
            starts[0].metadata.bayeslab = nbformat.from_dict({"minute": self._minute})
        if not (notes := "\n\n".join(filter(None, self._notes or []))):
            return
        # The speaker still needs them when the answer has a slide of its own.
        for following in [*starts[1:], None]:
            cell = nbformat.v4.new_markdown_cell(notes)
            self.slides.unseen(cell, "notes", starts[0].id)
            if following:
                cells.insert(cells.index(following), cells.pop())

    def _follow(self, step: PlanStep) -> None:
        if self._notes is not None and step.kind not in _AFTER_NOTES:
            raise CourseError(f"notes run to the end of a slide, so put @{step.kind} above @notes")
        text = step.text
        match step.kind:
            case "#" | "##":
                self._heading(step)
            case "lesson":
                self._lesson(step.words)
            case "public":
                if step.words:
                    raise CourseError("write @public on a line by itself, or delete it")
            case "minute":
                self._set_minute(step.words)
            case "notes":
                self._notes, text = self._notes or [], step.words_and_text
            case "pause" | "answer":
                self.slides.pause(is_answer=step.kind == "answer")
                text = step.words_and_text
                if not text and self._next_kind() in ("#", "##", "section", "notes", ""):
                    raise CourseError(f"nothing follows @{step.kind} on this slide")
            case "ask":
                self._own_guess(step)
                text = ""
            case "right" | "wrong":
                raise CourseError(f"@{step.kind} is an option of a guess, so it must follow @ask")
            case "set":
                self._set(step.words)
            case "code" | "output" if not step.words:
                text = self._own_code(text, is_visible=step.kind == "code")
            case _:
                self._part(step.kind, step.words)
        if text := text.strip("\n"):
            if self._notes is not None:
                self._notes.append(self._own(text))
            else:
                self._demand_room()
                self.slides.text(self._own(text))

    def _next_kind(self) -> str:
        return self._steps[0].kind if self._steps else ""

    def _heading(self, step: PlanStep) -> None:
        is_first = not self.slides.cells
        self._end()
        self._begin()
        self.slides.start(self._own(step.words), step.kind)
        if is_first:
            byline = nbformat.v4.new_markdown_cell(self._byline)
            self.slides.show(byline).id = record.BYLINE
            self.slides.unseen(nbformat.v4.new_code_cell(_SET_UP), "skip", "set-up")

    def _lesson(self, name: str) -> None:
        lesson = self._shelf.find(name)
        if lesson.id not in self.codes:
            is_taken = lesson.topic in ("none", *(code.name for code in self.codes.values()))
            name = lesson.id if is_taken else lesson.topic
            self.codes[lesson.id] = LessonCode(lesson, name, lesson.id in self._cautious)
        self._code = self.codes[lesson.id]

    def _set_minute(self, words: str) -> None:
        if not re.fullmatch(r"\d{1,3}([.,]\d+)?", words):
            raise CourseError("give the minute at which the slide should begin, as in: @minute 12")
        if self._minute is not None:
            raise CourseError("this slide has a minute already. Put each under its slide's heading")
        minute = float(words.replace(",", "."))
        if minute < self._latest_minute:
            raise CourseError(
                f"an earlier slide begins at minute {self._latest_minute:g}, so this one cannot "
                f"begin at {minute:g}. Count the minutes from the start of the lecture"
            )
        self._latest_minute = minute
        self._minute = int(minute) if minute.is_integer() else minute

    def _demand_room(self) -> None:
        if self._is_full:
            raise CourseError("a section's slides are full, so start a new one here with ## Title")

    def _own(self, text: str) -> str:
        """The lecturer's words, with a mark in the place of each number."""

        def mark(written: str, is_in_maths: bool) -> str:
            self._asked.append((self._step, self._code, written, is_in_maths, self._beside))
            return f"\0{len(self._asked) - 1}\0"

        return links.from_plan(prose.as_meant(prose.with_numbers(text, mark)), self._course)

    def _own_guess(self, asked: PlanStep) -> None:
        self._demand_room()
        question, options = self._own(asked.words_and_text), {}
        for letter in string.ascii_uppercase:
            if self._next_kind() in ("right", "wrong"):
                options[letter] = self._steps.pop(0)
        right = [letter for letter, option in options.items() if option.kind == "right"]
        if len(right) != 1 or len(options) < 2 or not all(o.words for o in options.values()):
            raise CourseError("under @ask, give one line `@right OPTION`, and some `@wrong OPTION`")
        words = {letter: self._own(option.words) for letter, option in options.items()}
        why = {letter: self._own(option.text) for letter, option in options.items() if option.text}
        self.slides.guess(guesses.Guess("", question, words, right[0], why.pop(right[0], ""), why))

    def _own_code(self, text: str, is_visible: bool) -> str:
        """The result is the text that follows the code."""
        self._demand_room()
        if not (fenced := _OWN_CODE.fullmatch(text)):
            raise CourseError(
                "add a few words of a lesson's cell, or put your own code below in ```"
            )
        before = self._code.before_own(fenced[2], is_visible)
        self._show_code(fenced[2], before, is_visible, f"code {self.slides.title}")
        return fenced[3]

    def _part(self, kind: str, words: str) -> None:
        if not (lesson := self._code.lesson):
            raise CourseError("first say which lesson this is from, as in: @lesson bayes_rule")
        part = lesson.find(kind, words)
        self._code.used |= {cell.id for cell in part.cells}
        if kind == "section":
            self._section(sections.for_the_room(part.cells))
            return
        self._demand_room()
        (cell,) = part.cells
        if kind == "guess" and (
            guess := guesses.parse(links.from_lesson(cell.source, lesson.path))
        ):
            self.slides.guess(guess)
        elif cell.cell_type == "markdown":
            self._lesson_text(links.from_lesson(part.text, lesson.path), cell)
        else:
            self._lesson_code(cell, is_visible=kind == "code")

    def _section(self, cells: list[NotebookNode]) -> None:
        assert self._code.lesson
        self._end()
        self._begin()
        for cell in cells:
            slide_type, source = notebook_files.slide_type(cell), cell.source
            if level := lessons.heading_level(cell):
                heading, _, source = source.partition("\n")
                self.slides.start(heading[level:].strip())
            elif slide_type in ("slide", "subslide"):
                self.slides.start()
            elif slide_type == "fragment":
                self.slides.pause()
            if cell.cell_type == "code":
                is_hidden = cell.metadata.get("jupyter", {}).get("source_hidden")
                self._lesson_code(cell, is_visible=not is_hidden)
                continue
            source = links.from_lesson(source, self._code.lesson.path)
            if guess := guesses.parse(source):
                question = f"{guess.before}\n\n{guess.question}".strip()
                self.slides.guess(replace(guess, question=question))
                source = guess.after
            self._lesson_text(source, cell)
        self._is_full = True

    def _lesson_text(self, source: str, origin: NotebookNode) -> None:
        """What the lesson folds away comes at the next press, so that a clicker can show it."""
        pieces = _FOLDED.split(source)
        for summary, text, after in [("", "", pieces[0]), *zip(*(pieces[n::3] for n in (1, 2, 3)))]:
            is_answer = "answer" in summary.lower()
            if summary:
                self.slides.pause(is_answer)
            label = f"**{summary}**" if summary and not is_answer else ""
            if words := "\n\n".join(filter(None, [label, text.strip(), after.strip()])):
                cell = self.slides.text(words)
                if "attachment:" in words:
                    cell.attachments = cell.get("attachments", {}) | origin.get("attachments", {})

    def _lesson_code(self, original: NotebookNode, is_visible: bool) -> None:
        assert self._code.lesson
        before = self._code.before_cell(original, is_visible)
        cell = self._show_code(
            original.source, before, is_visible, self._code.lesson.id + original.id
        )
        if tags := [tag for tag in original.metadata.get("tags", []) if tag != "givens"]:
            cell.metadata.tags = [*tags, *cell.metadata.get("tags", [])]
        self.originals[cell.id] = self._code.lesson.id, lessons.shown_text(original)
        self._beside[self._code.name] = original.id

    def _show_code(
        self, source: str, before: list[str], is_visible: bool, key: str
    ) -> NotebookNode:
        self._run_unseen(self.slides, self._code, before, key)
        cell = self.slides.show(nbformat.v4.new_code_cell(self._code.labelled(source)), key)
        if not is_visible:
            cell.metadata.jupyter = nbformat.from_dict({"source_hidden": True})
        self.places[cell.id] = self._step.place
        if lessons.explorer_call(source):
            self._explorers.append(cell)
        return cell

    def _run_unseen(self, slides: Slides, code: LessonCode, sources: list[str], key: str) -> None:
        cells = [(code.labelled(source), f"needs {key}") for source in sources]
        if code is not self._running:
            cells.insert(0, (f"{_IMPORT}\n\nuse_lesson({json.dumps(code.name)})", key))
        self._running = code
        for source, name in cells:
            cell = nbformat.v4.new_code_cell(source, metadata={"jupyter": {"source_hidden": True}})
            self.places[slides.unseen(cell, "skip", name).id] = self._step.place

    def _set(self, words: str) -> None:
        name, equals, value = (each.strip() for each in words.partition("="))
        if not (name and equals and value):
            raise CourseError("give a control and its value, as in: @set degree = 3")
        if not self._explorers or (self._is_full and len(self._explorers) > 1):
            raise CourseError("@set must follow an @explorer, or a @section with just one explorer")
        cell = self._explorers[-1]
        cell.source = lessons.opened_at(cell.source, name, value)
        self.originals.pop(cell.id, None)

    def _work_out_numbers(self) -> None:
        for at, (step, code, written, is_in_maths, beside) in enumerate(self._asked):
            try:
                sources = code.number(written, beside.get(code.name))
            except CourseError as error:
                raise step.error(error) from None
            self._step = replace(step, place=f"{step.place}, in `= {written}`")
            self._run_unseen(self.workings, code, sources, f"number {at}")
            self.numbers.append((self.workings.cells[-1], is_in_maths))
