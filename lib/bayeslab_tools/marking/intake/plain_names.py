"""Whose a file is, where people and not a platform chose the names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.marking.intake.submissions import Submission

Parts = tuple[str, ...]
Files = Sequence[tuple[Parts, Submission]]  # each with the part of its path that is left to read
_SUFFIX = re.compile(r"(?i)\.ipynb(?=[ (.])|(\.tar)?\.[a-z7][a-z0-9]{0,4}$")
# JupyterLite names a download after its whole path, as in exercises_01_bayes_rule.ipynb.
_SHEETS_FOLDER = r"(?:(?:notebooks[ _-])?exercises[ _-])?"
_AFTERTHOUGHT = r"(?:[ _-]+(?:final|draft|copy(?: ?\d)?)| ?\(\d+\))"
_NOT_NAMES = re.compile(
    r"(?i)answers?|assignment|attempt|backup|bayeslab|checkpoint|completed?|copy|course|done|draft"
    r"|essay|exercises?|final|first|fixed|homework|hw|mine|my|new|notebooks?|of|old|ps|report"
    r"|second|sheet|solutions?|solved|submission|try|untitled|v|version|week|work|written|\d\d?"
)
_HOLDS_A_CLASS = re.compile(
    r"(?i)submissions?|submitted|downloads?|class|(tutorial|group|section|lab)s?([ _-].*|\d*)"
)
LATE = re.compile(r"(?i)late([ _-]?(submissions?|comers?|work))?")
_WORK = re.compile(r"(?i)\.(py|html?|pdf|docx?)$")


class Doubt(CourseError):
    """Two layouts fit, and one of them would merge students."""

    def __init__(self, cause: str, **answers: str) -> None:
        options = ", or ".join(f"--layout {name} {when}" for name, when in answers.items())
        super().__init__(f"{cause}. Say which: {options}")
        self.answers = answers


class Place(NamedTuple):
    name: str  # empty if nothing in the path names anybody
    folder: Parts  # of the class or the tutorial group


class Reader:
    def __init__(self, sheets: Sequence[str], download: str, needed: Collection[str]) -> None:
        longest_first = sorted(sheets, key=len, reverse=True)
        spelt = (re.escape(name).replace("_", "[ _-]") for name in longest_first)
        self._sheet = re.compile(f"(?i){_SHEETS_FOLDER}(?:{'|'.join(spelt)})")
        self._sheet_words = {word for name in sheets for word in _words(name)}
        self._download = download
        self._needed = needed

    def places(self, files: Sequence[Submission], layout: str | None) -> list[Place]:
        """`layout` is "files", "folders", or None to decide from the whole download."""
        left = [(self._without_sorting_folders(_original(file, files)), file) for file in files]
        if layout == "files":
            return [self._by_file_name(parts) for parts, _ in left]
        found = self._sort(left, (), decided=layout == "folders")
        return [found[id(file)] for file in files]

    def _without_sorting_folders(self, parts: Parts) -> Parts:
        folders = (p for p in parts[:-1] if not (LATE.fullmatch(p) or self._sheet.fullmatch(p)))
        return (*folders, parts[-1])

    def _by_file_name(self, parts: Parts) -> Place:
        names = self._names_in(parts)
        depth = max(n for n, name in enumerate(names) if name or not n)
        return Place(names[depth], parts[:depth])

    def _sort(self, files: Files, above: Parts, decided: bool) -> dict[int, Place]:
        """Take each folder at this level for one student's, or for a group's and go inside."""
        places, folders = {}, defaultdict(list)
        for parts, file in files:
            if parts[1:]:
                folders[parts[0]].append((parts[1:], file))
            else:
                places[id(file)] = Place(self._name_in(stem(parts[0])), above)
        loose = [f for parts, f in files if not parts[1:] and f.sheet and places[id(f)].name]
        alone = len(folders) == 1 and not loose
        people = {name: self._people_in(name, inside, alone) for name, inside in folders.items()}
        crowded = [name for name in folders if len(people[name]) > 1]
        are_groups = 2 * (len(crowded) + len(loose)) > len(folders) + len(loose)
        for name, inside in folders.items():
            is_wrapper = name == self._download or bool(_HOLDS_A_CLASS.fullmatch(name))
            if decided:
                is_deep = all(parts[1:] for parts, file in inside if file.sheet)
                is_group = is_deep and (is_wrapper or alone) and bool(people[name])
            elif is_wrapper:
                is_group = bool(people[name]) or sum(bool(file.sheet) for _, file in inside) > 1
            else:
                is_group = len(people[name]) >= (1 if are_groups else 3)
                if name in crowded and not is_group:
                    raise Doubt(
                        f"{'/'.join([*above, name])} may hold one student's work or two students' "
                        f"({' and '.join(people[name])})",
                        folders="if each folder is one student's",
                        files="if the files carry the names",
                    )
            if is_group:
                places |= self._sort(inside, (*above, name), decided)
            else:
                owner = self._name_in(stem(name)) if _is_zip(name) else name
                places |= {id(file): Place(owner, above) for _, file in inside}
        return places

    def _people_in(self, folder: str, files: Files, alone: bool) -> list[str]:
        """Paths in `folder` that might be different people's. Fewer than two is no such sign."""
        own = set(_words(stem(folder) if _is_zip(folder) else folder))

        def is_another(name: str) -> bool:
            return any(word.isdigit() or self._tells(word) for word in set(_words(name)) - own)

        # Beside a notebook that is named after nobody, unsigned files are the same student's.
        has_own_notebook = any(
            file.sheet and not any(map(is_another, self._names_in(parts))) for parts, file in files
        )
        by_sheet: dict[str | None, dict[Parts, str]] = defaultdict(dict)
        for parts, file in files:
            is_work = _WORK.search(parts[-1]) and file.file not in self._needed
            if not (file.sheet or is_work or not parts[-1]):
                continue
            names = tuple(filter(is_another, self._names_in(parts)))
            # "Ann - 01_bayes_rule.pdf" is signed, and so is somebody's whatever it holds.
            before, *sheet = self._sheet.split(parts[-1])
            is_signed = bool(sheet and self._name_in(before)) and not own <= set(_words(before))
            stands_alone = alone and (file.sheet or not has_own_notebook)
            if names and (is_signed or stands_alone or (file.sheet and parts[1:])):
                by_sheet[None][names] = "/".join(parts)
            if file.sheet and not file.is_solutions:
                by_sheet[file.sheet].setdefault(names, "/".join(parts))
        found = [
            [
                path
                for names, path in paths.items()
                if not any(other[: len(names)] == names != other for other in paths)
                or (not names and any("/" not in p for p in by_sheet.get(None, {}).values()))
            ]
            for paths in by_sheet.values()
            if any(paths)
        ]
        copies = Counter(f.sheet for parts, f in files if re.search(r"\(\d+\)\.\w+$", parts[-1]))
        if any(sheet and count > 1 for sheet, count in copies.items()):  # saved from a mailbox?
            found.append(["/".join(parts) for parts, file in files if file.sheet][:2])
        return max(found, key=len, default=[])

    def _names_in(self, parts: Parts) -> list[str]:
        folders = (stem(part) if _is_zip(part) else part for part in parts[:-1])
        return [self._name_in(part) for part in (*folders, stem(parts[-1]))]

    def _name_in(self, part: str) -> str:
        """What is left of a file's name without the sheet's, unless that names nobody."""
        pieces = self._sheet.split(part)
        if pieces[1:]:  # only here is "v2" or "(1)" known to be no part of the student's name
            pieces[-1] = re.sub(rf"(?i)^(?:{_AFTERTHOUGHT}|[ _-]+v?\d)+$", "", pieces[-1])
            pieces[-1] = re.sub(rf"(?i){_AFTERTHOUGHT}+$", "", pieces[-1])
        name = "_".join(filter(None, (piece.strip(" _.-") for piece in pieces)))
        return name if name.isdigit() or any(map(self._tells, _words(name))) else ""

    def _tells(self, word: str) -> bool:
        return not (_NOT_NAMES.fullmatch(word) or word in self._sheet_words)


def is_a_title(name: str) -> bool:
    """Whether `name` only says what a file is, as "written answers" does."""
    words = _words(name)
    return bool(words) and all(_NOT_NAMES.fullmatch(w) and not w.isdigit() for w in words)


def _original(file: Submission, files: Sequence[Submission]) -> Parts:
    """A sync tool's conflicted copy may hold the newer work, so it counts with its original."""
    if not contents.is_conflicted_copy(file.parts[-1]):
        return file.parts
    originals = (
        other.parts
        for other in files
        if other.parts[:-1] == file.parts[:-1]
        and other is not file
        and re.match(rf"{re.escape(stem(other.parts[-1]))}(?: ?\(|[-_.]\D)", file.parts[-1])
    )
    return max(originals, key=lambda parts: len(parts[-1]), default=file.parts)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def stem(name: str) -> str:
    return _SUFFIX.sub("", name)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())
