"""Decide once how a whole download is laid out, and so whose each file is."""

import contextlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import dateutil.parser
import yaml

from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake import plain_names
from bayeslab_tools.marking.intake.submissions import Submission

# How each platform starts the name of a student's file or folder.
PLATFORMS = {
    "moodle": r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+",
    "blackboard": r"(?P<id>(?:[^_]* [^_]*|.*?_\d\d?|[^_]+)_(?P<name>.+?))"
    # The word "attempt" is in the language of the site.
    r"_[^_\d]+_(?P<time>\d{4}(?:-\d\d){5})(?=_|\.txt$|(?<=_attempt_.{19}))",
    "brightspace": r"(?P<id>\d+-\d+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:\d\d? )?[^\W\d]+\.?,? (?:\d\d?, )?\d{4} \d{3,4}(?: ?[AP]M)?)",
    "gradescope": r"(?P<name>submission_(?P<id>\d+))$",
    # Its names keep combining marks, which are not among Python's word characters.
    "canvas": r"(?:(?!LATE_|anon_)(?P<name>(?:\w|[^\x00-\x7f\w\s])*?)_)?"
    r"(?P<late>LATE_)?(?P<anon>anon_)?"
    r"(?P<id>(?(anon)[^\W_]+|[1-9]\d*))_(?:(?P<upload>[1-9]\d*)_(?P<rest>.*\.\w+)|(link|text)\.html)$",
}
LAYOUTS = (*PLATFORMS, "folders", "files")
NAMELESS = "nameless"  # the kind of an owner who is known only by one file
_NOBODYS = re.compile(r"(?i)(index\.html?|readme.*|.*\.(csv|xlsx?|ods|yml)|)")


class Owner(NamedTuple):
    name: str
    kind: str = ""  # who gave the id
    id: str = ""
    email: str = ""


@dataclass
class Claim:
    file: Submission
    owners: list[Owner]  # several, for a team on Gradescope; none, for the likes of index.html
    folder: tuple[str, ...] = ()  # of the assignment or the tutorial group
    path: tuple[str, ...] = ("",)  # the file's own, without what a platform put before it


def read(
    files: Sequence[Submission],
    sheets: Sequence[str],
    download: str,
    layout: str | None,
    needed: Collection[str],
) -> tuple[str, list[list[Claim]]]:
    """The layout, and the claims on `files`: a list for each assignment in the download.

    `needed` are the paths of files that code asks for, and which are therefore no sign of a person.
    """
    platform = layout if layout in PLATFORMS else None if layout else _recognise(files)
    claims = _on_platform(platform, files, sheets) if platform else []
    if platform and not claims:
        raise CourseError(f"no file here is named as {platform} names them: try another --layout")
    claimed = {id(claim.file) for claim in claims}
    rest = [file for file in files if id(file) not in claimed]
    # What does not fit a platform's download, such as a file sent by email, stands by itself.
    reader = plain_names.Reader(sheets, download, needed)
    places = reader.places(rest, "files" if platform else layout)
    for file, (name, folder) in zip(rest, places):
        last = file.parts[-1]
        if _NOBODYS.fullmatch(last) and name in ("", plain_names.stem(last)):
            claims.append(Claim(file, [], folder, file.parts))
        else:
            owner = Owner(name) if name else _nameless(file)
            claims.append(Claim(file, [owner], folder, file.parts))
    for claim in claims:
        if any(map(plain_names.LATE.fullmatch, (download, *claim.file.parts[:-1]))):
            claim.file.late = True
    in_folders = sum(place.name in file.parts for file, place in zip(rest, places))
    layout = platform or layout or ("folders" if 2 * in_folders > len(rest) else "files")
    return layout, _by_assignment(claims)


def owner_of(file: Submission, sheets: Sequence[str]) -> Owner | None:
    """What a platform's name for this one file says."""
    found = (claim for platform in PLATFORMS for claim in _on_platform(platform, [file], sheets))
    return next((claim.owners[0] for claim in found), None)


def _nameless(file: Submission) -> Owner:
    """It stands for itself, with whatever else is in its zip."""
    top = next((part for part in file.parts if part.lower().endswith(".zip")), file.parts[-1])
    path = "/".join(file.parts[: file.parts.index(top) + 1])
    content = file.cells_digest if path == file.file else ""
    return Owner(plain_names.stem(top), NAMELESS, edits.digest(f"{path} {content}".encode(), 6))


def _match(platform: str, file: Submission) -> tuple[int, re.Match[str]] | None:
    matches = (re.match(PLATFORMS[platform], part) for part in file.parts)
    return next(((depth, found) for depth, found in enumerate(matches) if found), None)


def _recognise(files: Sequence[Submission]) -> str | None:
    work = [file for file in files if file.is_notebook] or files
    for platform in PLATFORMS:
        hits = [(file, found[1]) for file in files if (found := _match(platform, file))]
        if platform == "canvas":
            return platform if hits and _is_canvas(hits, len(work)) else None
        if hits and 2 * len(hits) >= len(work):
            return platform
    return None


def _is_canvas(hits: Sequence[tuple[Submission, re.Match[str]]], notebooks: int) -> bool:
    """Its names are only words and numbers, and so is cs_2024_117_01_bayes_rule.ipynb."""
    if 2 * len(hits) < notebooks:
        return False
    if any(m["late"] or m["anon"] or not m["upload"] for _, m in hits):
        return True
    users = {(m["id"], m["name"]) for _, m in hits}
    uploads = {(m["upload"], m["id"]) for _, m in hits}
    if len(dict(users)) < len(users) or len(dict(uploads)) < len(uploads):
        return False
    # Canvas gives a download one attempt of each student, and long numbers to its uploads.
    distinct = {(m["id"], m["upload"], file.sheet, m["rest"]) for file, m in hits if file.sheet}
    twice = sum(n > 1 for n in Counter((user, sheet) for user, _, sheet, _ in distinct).values())
    repeats = len({(user, rest) for user, _, _, rest in distinct}) < len(distinct)
    if all(len(upload) >= 5 for upload, _ in uploads):
        is_sure = 2 * twice < len(users) and not repeats
    else:
        is_sure = len({name for _, name in users}) == len(hits) > 1
    if not is_sure:
        raise plain_names.Doubt(
            f"{hits[0][0].file} is named as Canvas names files, but perhaps by chance",
            canvas=f"if the student is {hits[0][1]['name']}",
            files="if the numbers are part of the student's name",
        )
    return True


def _on_platform(platform: str, files: Sequence[Submission], sheets: Sequence[str]) -> list[Claim]:
    teams = _gradescope_metadata(files) if platform == "gradescope" else {}
    claims = []
    for file in files:
        if not (found := _match(platform, file)):
            continue
        depth, said = found[0], found[1].groupdict("")
        name = said["name"] or said["id"]
        if platform == "blackboard":  # the title comes first, and may hold underscores too
            titled = (said["id"].partition(f"{sheet}_")[2] for sheet in sheets)
            name = next(filter(None, titled), name)
        owner = Owner(name, "anonymous" if said.get("anon") else platform, said["id"])
        owners, time = teams.get(name, ([owner], said.get("time", "")))
        file.late, file.time = bool(said.get("late")), _local_time(time)
        file.is_time_unreadable = bool(time and not file.time)
        path = (_own_name(platform, found[1]), *file.parts[depth + 1 :])
        claims.append(
            Claim(file, owners, file.parts[:depth], path if path[0] else path[1:] or path)
        )
    return claims


def _own_name(platform: str, found: re.Match[str]) -> str:
    """What the student called a file. It is empty for a folder or a file of the platform's."""
    if platform == "canvas":
        return found["rest"] or found.string
    rest = found.string[found.end() :]
    return "" if rest == ".txt" else re.sub(r"^(_| ?- ?)", "", rest)


def _gradescope_metadata(files: Sequence[Submission]) -> dict[str, tuple[list[Owner], str]]:
    teams = {}
    for file in (file for file in files if file.metadata):
        try:  # BaseLoader builds no objects, and leaves an id such as 007 as it is
            for folder, about in yaml.load(file.metadata, yaml.BaseLoader).items():
                owners = [
                    Owner(p[":name"], "number", p.get(":sid", ""), p.get(":email", ""))
                    for p in about[":submitters"]
                ]
                owners = [o if o.id else o._replace(kind="gradescope", id=folder) for o in owners]
                if owners:
                    teams[folder] = owners, about.get(":created_at", "")
        except (yaml.YAMLError, AttributeError, LookupError, TypeError) as error:
            raise CourseError(f"{file.file} does not list the submitters: {error}") from None
    return teams


def _local_time(text: str) -> str:
    text = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", text)  # Blackboard
    text = re.sub(r"(?<=\d{4} )(\d\d?)(\d\d)(?!\d)", r"\1:\2", text)  # Brightspace
    with contextlib.suppress(ValueError, OverflowError):  # a month in another language
        time: datetime = dateutil.parser.parse(text)
        return time.astimezone().strftime("%Y-%m-%d %H:%M:%S")
    return ""


def _by_assignment(claims: list[Claim]) -> list[list[Claim]]:
    """Folders with no sheet in common are assignments. Others are groups, with namesakes."""
    sheets = defaultdict(set)
    for claim in claims:
        if claim.file.sheet:
            sheets[claim.folder].add(claim.file.sheet)
    if len(sheets) > 1 and sum(map(len, sheets.values())) == len(set().union(*sheets.values())):
        folders = dict.fromkeys(claim.folder for claim in claims)
        return [[claim for claim in claims if claim.folder == folder] for folder in folders]
    homes = Counter(name for name, _ in {(o.name, c.folder) for c in claims for o in c.owners})
    depth = len(os.path.commonprefix(list(sheets)))
    for claim in claims:
        claim.owners = [
            Owner("/".join([*claim.folder[depth:], owner.name]))
            if homes[owner.name] > 1 and not owner.kind
            else owner
            for owner in claim.owners
        ]
    return [claims]
