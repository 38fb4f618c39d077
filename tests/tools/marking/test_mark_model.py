"""Any order of downloads, typed marks, interruptions and re-runs gives a simple model's grades."""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from bayeslab_data import writing
from bayeslab_tools.cli import main
from bayeslab_tools.marking.running import batch
from support.marking import (
    FILE,
    NOT_NORMALISED,
    filled,
    hand_in,
    read_table,
    resit,
    type_in,
    uploaded,
)

OUT = Path("out")
MARKS, WRITTEN = OUT / "marks.csv", OUT / "written.csv"
NAMES = ("ann", "bo", "Zoë", "007")
SEEDS = range(int(os.environ.get("BAYESLAB_TERMS", "4")))


@dataclass
class Person:
    """One student, as the lecturer would keep them on paper."""

    version: int = 0  # of the latest hand-in, whose written answer is this number
    second: int = 0  # the marker's points for exercise 2
    days: int = 0
    typed: dict[str, float] = field(default_factory=dict)
    score_was_for: int = 0

    def total(self, first_points):
        earned = (
            first_points + 10 + self.typed.get("exercise_2", self.second) if self.version else 0
        )
        earned += self.typed.get("score", 0)
        days = max(self.days - self.typed.get("extension", 0), 0)
        return self.typed.get("override", max(earned - days * (first_points + 15) / 10, 0))

    @property
    def is_unfinished(self):
        has_score = "score" in self.typed and self.score_was_for == self.version
        return not has_score and "override" not in self.typed


class Term:
    def __init__(self, seed, monkeypatch):
        self.random, self.monkeypatch = random.Random(seed), monkeypatch
        self.people = {name: Person() for name in NAMES}
        self.first_points, self.downloads, self.records = 1, [], []

    def run(self, *words):
        """Perhaps break off at a random notebook or a random write, and then go again."""
        command = ["mark", "--out", str(OUT), "--jobs", "1", *map(str, words)]
        if self.random.random() < 0.4:
            steps = iter(range(self.random.randrange(9), -99, -1))

            def until_interrupted(function):
                def call(*arguments):
                    if next(steps) == 0:
                        raise KeyboardInterrupt
                    return function(*arguments)

                return call

            with self.monkeypatch.context() as patch:
                patch.setattr(batch, "examine", until_interrupted(batch.examine))
                patch.setattr(writing, "replace", until_interrupted(writing.replace))
                assert main(command) in (0, 130)
        assert main(command) == 0

    def download(self, *options):
        """Some students hand in, and the download may hold the others' present files too."""
        number, files = len(self.downloads) + 1, {}
        new, is_whole = self.random.sample(NAMES, 2), self.random.random() < 0.5
        for name, person in self.people.items():
            if name in new:
                person.version, person.days = number, self.random.randrange(3)
                person.second = self.random.choice([0, 2]) if name in NAMES[:2] else 2
            if name in new or (is_whole and person.version):
                slip = {} if person.second else {2: NOT_NORMALISED}
                sent = f"Sheet 1_{name}_attempt_2026-02-0{3 + person.days}-09-00-00_"
                files[sent + FILE] = filled(slip | {7: f"Answer {person.version}."})
        if self.downloads and self.random.random() < 0.5:
            files[next(iter(files)).replace(FILE, "practice.ipynb")] = resit(filled())
        self.downloads.append(hand_in(Path(f"download {number}"), files))
        self.run(self.downloads[-1], *options)

    def old_download(self):
        self.run(self.random.choice(self.downloads))

    def type_marks(self):
        for _ in range(self.random.randint(1, 3)):
            name = self.random.choice([name for name in NAMES if self.people[name].version])
            person = self.people[name]
            column = self.random.choice(["score", "score", "exercise_2", "override", "extension"])
            choices = {"score": [0, 1.5, 3], "exercise_2": [0.5, 1], "override": [7, 9.5]}
            shown = self.shown.get((name, column))
            value = self.random.choice(
                [v for v in [*choices.get(column, [1, 2]), None] if v != shown]
            )
            if value is None:
                person.typed.pop(column, None)
            else:
                person.typed[column] = value
            if column == "score":
                person.score_was_for = person.version
            cell = "" if value is None else str(value)
            type_in(WRITTEN if column == "score" else MARKS, {name: {column: cell}})
        for path in self.random.sample([MARKS, WRITTEN], self.random.randrange(3)):
            type_in(path, {}, ";", "cp1252")
        self.random.choice([self.run, self.download, self.old_download])()

    def mend_the_key(self):
        path, self.first_points = Path("solutions", FILE), 5 - self.first_points
        pair = [b"(1 point)", b"(4 points)"]
        path.write_bytes(
            path.read_bytes().replace(*(pair if self.first_points == 4 else pair[::-1]))
        )
        self.run()

    def lose_a_report(self):
        self.random.choice([MARKS, WRITTEN, OUT / "gradebook.csv"]).unlink()
        self.run()

    def restore_an_older_record(self):
        content, downloads = self.random.choice(self.records)
        (OUT / "record.json").write_bytes(content)
        self.run("--recover")
        for download in self.downloads[downloads:]:
            self.run(download)
        self.records.clear()

    def compare(self):
        rows = {row["student"]: row for row in read_table(MARKS)}
        grades = uploaded(OUT)
        assert rows.keys() == set(NAMES) and len(read_table(MARKS)) == len(NAMES)
        for name, person in self.people.items():
            total = person.total(self.first_points)
            assert float(rows[name]["total"]) == pytest.approx(total), name
            assert bool(rows[name]["override"]) == ("override" in person.typed), name
            if not person.version or person.is_unfinished:
                assert grades[name] == "", name
            elif grades[name] or not person.typed.keys() & {"override", "exercise_2"}:
                assert float(grades[name]) == pytest.approx(total), name
            else:  # the work has changed under a typed mark
                assert "changed since it was overridden" in rows[name]["review"], name
        self.shown = {(n, c): v for n in NAMES for c, v in self.people[n].typed.items()}
        self.records.append(((OUT / "record.json").read_bytes(), len(self.downloads)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_term_in_any_order(course, seed, monkeypatch):
    Path("list.txt").write_text("\n".join(NAMES), "utf-8")
    term = Term(seed, monkeypatch)
    term.download("--roster", "list.txt", "--due", "2026-02-03 17:00", "--late-penalty", 10)
    steps = [term.download, term.old_download, *[term.type_marks] * 3, term.run]
    steps += [term.mend_the_key, term.lose_a_report, term.restore_an_older_record]
    for step in term.random.choices(steps, k=14):
        term.compare()
        step()
    term.compare()
