"""nbgrader's markers, which say what stays out of a sheet. A wrong one would hand it out."""

import difflib
import functools
import re
import unicodedata

from nbformat import NotebookNode

from bayeslab_tools.errors import CourseError

SOLUTION, HIDDEN_TESTS, MARK_SCHEME = ALL = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_EDGES = ("BEGIN", "END", "START", "STOP", "BEGINNING")
_SECRETS = (
    *("SOLUTION", "ANSWER", "HIDDEN", "TESTS", "MARK", "MARKING", "SCHEME", "RUBRIC", "MODEL"),
    *("GRADING", "SECRET", "HIDDENTESTS", "MARKSCHEME", "MARKINGSCHEME"),
)


def has(cell: NotebookNode, marker: str) -> bool:
    return f"BEGIN {marker}" in cell.source


def split(source: str, marker: str, stub: str = "") -> tuple[str, str]:
    """`source` with `stub` in place of each marked region, and the text of those regions."""
    outside: list[str] = []
    inside: list[str] = []
    is_open = False
    for line in source.split("\n"):
        begins, ends = f"BEGIN {marker}" in line, f"END {marker}" in line
        if (begins and is_open) or (ends and not is_open):
            raise CourseError(f"BEGIN {marker} and END {marker} do not pair up in:\n{source}")
        if begins:
            indent = line[: len(line) - len(line.lstrip())]
            outside += [indent + stub_line for stub_line in stub.splitlines()]
        elif not ends:
            (inside if is_open else outside).append(line)
        is_open = begins or (is_open and not ends)
    if is_open:
        raise CourseError(f"BEGIN {marker} has no END {marker} in:\n{source}")
    return "\n".join(outside).strip("\n"), "\n".join(inside).strip("\n")


def demand_right(cell: NotebookNode) -> None:
    """Refuse a cell whose markers are not exactly right."""
    for marker in ALL:
        split(cell.source, marker)
    present = [marker for marker in ALL if has(cell, marker)]
    allowed = {"code": HIDDEN_TESTS, "markdown": MARK_SCHEME}.get(cell.cell_type)
    if present not in ([], [SOLUTION], [allowed]):
        raise CourseError(
            f"a cell holds one kind of marker: {SOLUTION}, {HIDDEN_TESTS} (code) or "
            f"{MARK_SCHEME} (Markdown), unlike:\n{cell.source}"
        )
    handed_out = split(cell.source, present[0])[0] if present else cell.source
    if line := lookalike(handed_out, is_code=cell.cell_type == "code"):
        words = " ".join(_words(line)).upper()
        meant = difflib.get_close_matches(words, [f"BEGIN {each}" for each in ALL], 1, 0)[0]
        raise CourseError(
            f'"{line}" looks like a marker and is not one, so the text under it would be handed '
            f"out. Reword that line, or write the marker exactly as {meant} and "
            f"{meant.replace('BEGIN', 'END')}, in:\n{cell.source}"
        )


@functools.lru_cache(maxsize=4096)
def lookalike(source: str, is_code: bool) -> str | None:
    """The first line that is a marker, or that an author may have meant for one."""
    for line in source.splitlines():
        text = unicodedata.normalize("NFKC", line).replace("\N{ZERO WIDTH SPACE}", "")
        if is_code:  # a comment, or a marker that has lost its #
            text = text.partition("#")[2] or ("" if re.search(r"[=(_.,:\"']", text) else text)
        if any(map(_is_like_a_marker, [text, *re.findall(r"<!--(.*?)-->", text)])):
            return line.strip()
    return None


def _is_like_a_marker(text: str) -> bool:
    words = [word for word in _words(text) if word.upper() != "OF"]
    # Such as Begin Marking Scheme, SOLUTION START and \begin{solution}.
    is_short = 1 < len(words) < 6 and _kind(words[0]) != "-"
    if is_short and re.fullmatch("es+|s+e", "".join(map(_kind, words))):
        return True
    # Capitals are seldom prose, so less will do: BEGIN PRIVATE, or HIDDEN TESTS alone.
    capitals = "".join(_kind(word) if word.isupper() else " " for word in words)
    opens = words[:1] == ["BEGIN"] and capitals[1:2].strip()
    return bool("es" in capitals or opens or " ".join(words) in ALL)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?i)\b(begin|end)(?=sol|hid|mark)", r"\1 ", text))


@functools.lru_cache(maxsize=4096)
def _kind(word: str) -> str:
    """e for a word such as BEGIN, s for one such as SOLUTION, and - for others. Typos count."""
    for kind, known in (("e", _EDGES), ("s", _SECRETS)):
        if difflib.get_close_matches(word.upper(), known, 1, 0.8):
            return kind
    return "-"
