"""What refresh says and does about the numbers in a notebook's text."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import notebook_files, number_rules, stale_numbers
from bayeslab_tools.stale_numbers import Finding

_STALE = "These quote numbers that the code no longer gives:"
_APPLY = "To write in each new value that has no ? after it, refresh with --apply-numbers."
_UNCHECKED = "The givens have changed, and no cell shows these. Check them by hand:"
_ACCEPT = "Correct the text. When what is left is right, refresh with --accept-numbers."
_HELD = "The lesson cannot be handed out or published while the text is wrong in: {}."


class NumberReview:
    """Make one before the notebook runs, run the notebook inside `watching`, then `finish`."""

    def __init__(self, notebook: NotebookNode, path: Path, *, is_solutions: bool) -> None:
        self._notebook, self._is_solutions = notebook, is_solutions
        self._values: number_rules.Values = {}
        self._earlier = [stale_numbers.remembered(notebook), stale_numbers.shown(notebook)]
        shipped = notebook_files.course_folder() / path.name
        has_memory = stale_numbers.MEMORY in notebook.metadata
        if not has_memory and not is_solutions and shipped.is_file():  # an older copy of a lesson
            self._earlier.append(stale_numbers.shown(notebook_files.read(shipped)))
        self.has_rewritten = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with number_rules.asked(self._notebook) as self._values:
            yield

    def finish(self, *, apply: bool = False, accept: bool = False) -> list[str]:
        """Bring the notebook's memory up to date, and perhaps its text. Gives lines to print."""
        lines = []
        if apply and (sure := list(filter(self._can_apply, self._review()[0]))):
            lines = ["Written in:", *self._listed(sure)]
            self._rewrite(sure)
        if accept:
            self._earlier = []
        self._follow_the_text(accept)
        findings, memory = self._review()
        self._notebook.metadata.pop(stale_numbers.MEMORY, None)
        if memory:
            self._notebook.metadata[stale_numbers.MEMORY] = memory
        if stale := [finding for finding in findings if finding.is_stale]:
            lines += [_STALE, *self._listed(stale)]
        if unchecked := [finding for finding in findings if not finding.is_stale]:
            lines += [_UNCHECKED, *self._listed(unchecked)]
        if any(map(self._can_apply, findings)):
            lines.append(_APPLY)
        if findings:
            lines.append(_ACCEPT)
        return [*lines, *self._hold_back(findings)]

    def _hold_back(self, findings: list[Finding]) -> list[str]:
        """Record what is certainly wrong, since a handout does not run the lesson to find out."""
        self._notebook.metadata.pop(stale_numbers.WRONG, None)
        wrong: dict[str, list[str]] = {}
        places = {}
        for finding in findings:
            cell = self._notebook.cells[finding.cell]
            if finding.is_wrong and not (self._is_solutions or notebook_files.is_note(cell)):
                wrong.setdefault(cell.id, []).append(finding.words)
                places[cell.id] = f"cell {finding.cell + 1}"
        if not wrong:
            return []
        self._notebook.metadata[stale_numbers.WRONG] = wrong
        return [_HELD.format(", ".join(places.values()))]

    def _review(self) -> tuple[list[Finding], dict[str, str]]:
        # nbgrader hands a solutions notebook's metadata to the class, so it holds no right answer.
        return stale_numbers.review(self._notebook, self._earlier, self._values, self._is_solutions)

    def _is_alt_text(self, finding: Finding) -> bool:
        return self._notebook.cells[finding.cell].cell_type == "code"

    def _can_apply(self, finding: Finding) -> bool:
        return finding.is_sure and not self._is_alt_text(finding)

    def _rewrite(self, findings: list[Finding]) -> None:
        self.has_rewritten = True
        for at, group in itertools.groupby(findings, key=lambda finding: finding.cell):
            cell = self._notebook.cells[at]
            changes = {finding.start: finding for finding in group}
            rules = []
            for rule, start in number_rules.located(cell, self._values):
                words = changes[start].new_words if start in changes else None
                rules.append(dataclasses.replace(rule, words=words or rule.words))
            number_rules.store(cell, rules)
            for start, finding in sorted(changes.items(), reverse=True):
                end = start + len(finding.words)
                cell.source = f"{cell.source[:start]}{finding.new_words}{cell.source[end:]}"

    def _follow_the_text(self, accept: bool) -> None:
        """Note the corrections made by hand. Words that are accepted lose the rule against them."""
        for cell in self._notebook.cells:
            rules = []
            for rule, start in number_rules.located(cell, self._values):
                is_wrong = start is not None and rule.right_words(self._values) != rule.words
                if not (accept and is_wrong):
                    rules.append(rule)
            number_rules.store(cell, rules)

    def _listed(self, findings: list[Finding]) -> Iterator[str]:
        for (at, text), group in itertools.groupby(findings, key=lambda f: (f.cell, f.text)):
            found = list(group)
            label = "alt text of cell" if self._is_alt_text(found[0]) else "cell"
            opening = " ".join(text.split())[:40].rstrip()
            changes = dict.fromkeys(map(self._in_words, found))
            yield f'  {label} {at + 1} ("{opening}..."): {"; ".join(changes)}'

    def _in_words(self, finding: Finding) -> str:
        words = finding.words
        if finding.new_words:
            words += f" -> {finding.new_words}{'' if finding.is_sure else '?'}"
        return words.replace("\\%", "%").replace("{,}", ",")
