"""A student, and the evidence on which two sightings are taken for the same person."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from bayeslab_tools.marking.intake.layouts import NAMELESS, Owner
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record.entries import Entry

_FOR_EVER = ("canvas", "number", NAMELESS)  # other ids hold for one assignment only


@dataclass
class Student:
    name: str
    ids: dict[str, str] = field(default_factory=dict)  # by where they hold
    aliases: list[str] = field(default_factory=list)  # spellings that a roster vouches for
    work: dict[str, list[Submission]] = field(default_factory=dict)  # by the sheet's id
    replaced: list[str] = field(default_factory=list)  # the contents of earlier hand-ins
    late: dict[str, str] = field(default_factory=dict)  # by sheet, in the roster's words
    came_later: list[str] = field(default_factory=list)  # sheets that a later download brought
    # By sheet, then by the id of a written exercise. The row of marks.csv is under "".
    entered: dict[str, dict[str, Entry]] = field(default_factory=dict)

    @classmethod
    def of(cls, owner: Owner, sheets: Iterable[str]) -> "Student":
        scopes = [owner.kind] if owner.kind in _FOR_EVER else [f"{owner.kind} {s}" for s in sheets]
        ids = dict.fromkeys(scopes, f"{owner.kind} {owner.id}") if owner.id else {}
        return cls(owner.name, ids | ({"email": owner.email.lower()} if owner.email else {}))

    @property
    def spellings(self) -> set[str]:
        """Its name, and any student number in it."""
        numbers = re.findall(r"[^\W_]*\d{5}[^\W_]*", f"{self.name} {self.ids.get('number', '')}")
        return set() if NAMELESS in self.ids else set(map(spelling, [self.name, *numbers]))


def enrol(students: dict[str, Student], seen: Sequence[Student]) -> list[str]:
    """The label in `students` of each of `seen`, who are all different people.

    A name joins two only if no id says otherwise and nobody else answers to it.
    """
    labels: dict[int, str] = {}
    for evidence in _EVIDENCE:
        pairs = [
            (position, label)
            for position, new in enumerate(seen)
            if position not in labels
            for label, old in students.items()
            if evidence(new, old)
        ]
        claims, claimed = Counter(p for p, _ in pairs), Counter(label for _, label in pairs)
        taken = set(labels.values())
        for position, label in pairs:
            if claims[position] == claimed[label] == 1 and label not in taken:
                labels[position] = label
    namesakes = Counter(new.name for new in seen)
    for position, new in enumerate(seen):
        if position not in labels:
            labels[position] = _label(new, students, namesakes[new.name] > 1)
        old = students.setdefault(labels[position], new)
        old.ids |= new.ids
        old.aliases = sorted({*old.aliases, *new.aliases})
    return [labels[position] for position in range(len(seen))]


def _same_id(new: Student, old: Student) -> bool:
    return not set(new.ids.values()).isdisjoint(old.ids.values())


def _may_be(new: Student, old: Student) -> bool:
    return all(old.ids.get(scope, value) == value for scope, value in new.ids.items())


def _same_name(new: Student, old: Student) -> bool:
    return new.name == old.name and _may_be(new, old)


def _on_roster_as(new: Student, old: Student) -> bool:
    pairs = ((new, old), (old, new))
    return any(a.aliases and b.spellings & set(a.aliases) for a, b in pairs) and _may_be(new, old)


_EVIDENCE: list[Callable[[Student, Student], bool]] = [_same_id, _same_name, _on_roster_as]


def _label(new: Student, students: dict[str, Student], has_namesake: bool) -> str:
    ids = [value.split(" ", 1)[-1] for value in new.ids.values()]
    labels = [f"{new.name} ({each})" for each in (*ids, *range(2, len(students) + 3))]
    labels = labels if has_namesake else [new.name, *labels]
    return next(label for label in labels if label not in students)
