"""Give each notebook the modules and data files that its student handed in with it.

Platforms rename files and flatten folders, so a file is put where the code asks for it.
"""

import importlib.metadata
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from bayeslab_data.decoding import decode
from bayeslab_tools.marking.intake import plain_names, uploads
from bayeslab_tools.marking.intake.layouts import NAMELESS, Claim
from bayeslab_tools.marking.intake.submissions import MOST_CODE_CHARACTERS, Submission

MOST_FILES = 200  # beside one notebook, where they may hold uploads.MOST_BESIDE_BYTES in all
NOT_TAKEN = "a file that the code needs is too large or unreadable"
UNSIGNED = "a file that the code needs has no student's name on it"
SEVERAL = "a file that the code needs was handed in twice"
Contents = Mapping[str, bytes]  # of the files that are not notebooks, by path

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., ]*)")
_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,8})["']|%run +(?:-\w+ +)*([\w./-]+)""")
_SAFE_PART = re.compile(r'(?!\.\.?$)[^\\/:*?"<>|\x00-\x1f]{1,100}')
# Canvas adds "-1" to a name that it has had before, and a browser adds " (1)" or ".txt".
_RENAMED = re.compile(r"(?:-\d+| ?\(\d+\))(?=\.\w+$)|(?:(?<=\.py)|(?<=\.csv))\.txt$")
_DOCUMENT = re.compile(r"(?i).*\.(txt|md|tex|png|jpe?g|heic|gif|webp|ipynb)")


def attach(claims: Sequence[Claim], contents: Contents) -> None:
    """Fill in `beside`, `documents` and `doubts` of each notebook in one assignment."""
    claims = [claim for claim in claims if not uploads.is_installed_package(claim.path)]
    strays = _adopt_strays(claims, contents)
    by_owner = defaultdict(list)
    for claim in claims:
        by_owner[tuple(claim.owners)].append(claim)
    for owners, own in by_owner.items():
        # The path of Blackboard's receipt is empty, and so is that of an empty folder.
        others = [claim for claim in own if not claim.file.sheet and claim.path[-1]]
        for notebook in (claim for claim in own if owners and claim.file.sheet):
            if not (others or strays):
                continue
            file = notebook.file
            used, lacking = _collect(notebook, others, contents)
            nearby = (stray for stray in strays if stray.file.parts[:-1] == file.parts[:-1])
            if any(lacking & _names(stray.path[-1]) for stray in nearby):
                file.doubts.append(UNSIGNED)
            file.documents = [
                claim.file.file
                for claim in others
                if claim.file.file not in used
                and (_DOCUMENT.fullmatch(claim.path[-1]) or uploads.is_document(claim.path[-1]))
            ]


def needed(files: Sequence[Submission], contents: Contents) -> set[str]:
    """The paths of the files that some code in the download asks for by name."""
    if all(file.sheet for file in files):
        return set()
    asked = {_base(path) for file in files for path in _asked_for(_code(file, contents))}
    return {file.file for file in files if not file.sheet and asked & _names(file.parts[-1])}


def _code(file: Submission, contents: Contents) -> str:
    if any(name.endswith(".py") for name in _names(file.parts[-1])):
        return decode(contents.get(file.file, b"")[:MOST_CODE_CHARACTERS]).text
    return "\n".join(cell.source for cell in file.cells if cell.kind == "code")


def _asked_for(code: str) -> set[str]:
    """The paths of the student's own modules that `code` may import, and of files that it names."""
    paths = set()
    for package, names in _IMPORT.findall(code):
        imported = [words[0] for name in names.split(",") if (words := name.split())]
        modules = [package, *(f"{package}.{name}" for name in imported)] if package else imported
        for module in modules:
            parts = [part for part in module.split(".") if part]
            if parts and not _is_installed(parts[0]):
                paths.add("/".join(parts) + ".py")
                paths |= {"/".join([*parts[: n + 1], "__init__.py"]) for n in range(len(parts))}
    for quoted, run in _FILE.findall(code):
        paths.add((quoted or f"{run.removesuffix('.py')}.py").removeprefix("./"))
    return paths


def _is_installed(module: str) -> bool:
    """A student's file is never moved to where it would hide such a module."""
    is_ours = module.startswith("bayeslab")
    return is_ours or module in sys.stdlib_module_names or module in _installed()


@cache
def _installed() -> frozenset[str]:
    return frozenset(importlib.metadata.packages_distributions())


def _base(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].casefold()


def _names(name: str) -> set[str]:
    """A file's name, and those that it may have had before. Windows and macOS ignore case."""
    names = [name.casefold()]
    while (earlier := _RENAMED.sub("", names[-1], count=1)) != names[-1]:
        names.append(earlier)
    return set(names)


@dataclass(frozen=True)
class _Candidate:
    file: Submission
    path: str  # from the notebook's folder, or a bare name for a file outside that folder
    names: frozenset[str]


def _candidate(claim: Claim, notebook: Claim) -> _Candidate:
    folder = notebook.path[:-1]
    is_inside = claim.path[: len(folder)] == folder
    parts = claim.path[len(folder) :] if is_inside else claim.path[-1:]
    path = "/".join(part for part in parts if not part.lower().endswith(".zip"))
    return _Candidate(claim.file, path, frozenset(_names(claim.path[-1])))


def _collect(
    notebook: Claim, others: Sequence[Claim], contents: Contents
) -> tuple[set[str], set[str]]:
    """Fill in `beside`. Return the files that it uses, and the names that it asks for in vain."""
    file = notebook.file
    candidates = [_candidate(claim, notebook) for claim in others]
    chosen: dict[str, Submission] = {}
    lacking: set[str] = set()
    unread, seen = [file], {file.file}
    while unread and len(chosen) <= MOST_FILES:  # a module may ask for more
        code = _code(unread.pop(), contents)
        for path, fitting in _fitting(code, candidates).items():
            if not fitting:
                lacking.add(_base(path))
            elif path not in chosen:
                chosen[path] = best = _best(path, fitting, file, contents)
                if best.file not in seen:
                    seen.add(best.file)
                    unread.append(best)
    room = uploads.MOST_BESIDE_BYTES
    for path, other in chosen.items():
        content = contents.get(other.file)
        if content is None or len(content) > room or len(file.beside) == MOST_FILES:
            file.doubts.append(NOT_TAKEN)
        else:
            file.beside[path] = content
            room -= len(content)
    file.doubts = list(dict.fromkeys(file.doubts))
    return seen, lacking


def _fitting(code: str, candidates: Sequence[_Candidate]) -> dict[str, list[_Candidate]]:
    """For each path that `code` may open, the files that could be meant."""
    found: dict[str, list[_Candidate]] = defaultdict(list)
    by_name = defaultdict(list)
    for each in candidates:
        for name in each.names:
            by_name[name].append(each)
    for asked in sorted(_asked_for(code)):
        path = asked if _is_safe(asked) else re.split(r"[/\\]", asked)[-1]
        if path.endswith("/__init__.py"):  # every package has one
            found[path] += [e for e in by_name["__init__.py"] if f"/{e.path}".endswith(f"/{path}")]
        elif _is_safe(path):
            found[path] += by_name[_base(path)]
    # Code can also put a name together, or list a folder.
    words = set(re.findall(r"\w+", code))
    for each in candidates:
        own = PurePosixPath(each.path)
        if each.file.is_notebook or uploads.is_document(own.name) or not _is_safe(each.path):
            continue
        is_data = own.suffix not in ("", ".py")
        if PurePosixPath(own.parts[0]).stem in words or (is_data and own.suffix in code):
            found[each.path].append(each)
    return found


def _is_safe(path: str) -> bool:
    return all(map(_SAFE_PART.fullmatch, path.split("/")))


def _best(
    path: str, fitting: Sequence[_Candidate], notebook: Submission, contents: Contents
) -> Submission:
    def merit(each: _Candidate) -> tuple[bool, bool, bool, str]:
        is_same_attempt = each.file.time == notebook.time
        return is_same_attempt, each.path == path, _base(each.path) == _base(path), each.file.time

    best = max(reversed(fitting), key=merit)
    if len({contents.get(each.file.file) for each in fitting if merit(each) == merit(best)}) > 1:
        notebook.doubts.append(SEVERAL)
    return best.file


def _adopt_strays(claims: Sequence[Claim], contents: Contents) -> list[Claim]:
    """Among loose files, ann_helpers.py is Ann's. Return those that nobody can be given."""
    notebooks = [claim for claim in claims if claim.file.sheet and claim.owners]
    authors = {tuple(claim.owners) for claim in notebooks}
    strays = [
        claim
        for claim in claims
        if tuple(claim.owners) not in authors
        and not claim.file.is_notebook
        and claim.path[-1]
        and all(owner.kind in ("", NAMELESS) for owner in claim.owners)
    ]
    if not strays:
        return []
    asked: dict[str, set[str]] = {}
    for notebook in notebooks:
        asked[notebook.file.file] = set(map(_base, _asked_for(_code(notebook.file, contents))))
    while True:
        found = ((stray, _home(stray, notebooks, asked, len(authors) == 1)) for stray in strays)
        adopted = [(stray, home) for stray, home in found if home]
        if not adopted:
            return strays
        for stray, (notebook, name) in adopted:
            stray.owners, stray.path = notebook.owners, (*stray.path[:-1], name)
            asked[notebook.file.file] |= set(map(_base, _asked_for(_code(stray.file, contents))))
        strays = [stray for stray in strays if tuple(stray.owners) not in authors]


def _home(
    stray: Claim, notebooks: Sequence[Claim], asked: Mapping[str, set[str]], is_one_student: bool
) -> tuple[Claim, str] | None:
    """The notebook that a loose file certainly goes with, and the name that its code uses."""
    name = stray.path[-1]
    signed = [
        (notebook, rest)
        for notebook in notebooks
        if notebook.file.parts[:-1] == stray.file.parts[:-1]
        and (rest := _without_signature(name, notebook)) is not None
    ]
    for notebook, rest in signed:
        if len(rest) > min(len(other) for _, other in signed):  # ann_lee_x.py is not Ann's
            continue
        for used in (name, rest):
            if asked[notebook.file.file] & _names(used):
                return notebook, used
        if plain_names.is_a_title(plain_names.stem(rest)):
            return notebook, name
    for notebook in notebooks if is_one_student else ():
        # A table beside a named notebook may be the lecturer's own, such as the roster.
        may_be_theirs = name.endswith(".py") or notebook.owners[0].kind == NAMELESS
        if may_be_theirs and asked[notebook.file.file] & _names(name):
            return notebook, name
    return None


def _without_signature(name: str, notebook: Claim) -> str | None:
    """The rest of a file's name, if it starts or ends with that of the notebook's student."""
    if notebook.owners[0].kind:
        return None
    student = re.escape(notebook.owners[0].name.rpartition("/")[2])
    rest = re.sub(rf"(?i)^{student}(?:[ _-]+|(?=\.\w+$))|[ _-]+{student}(?=\.\w+$)", "", name)
    return rest if rest != name else None
