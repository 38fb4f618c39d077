"""The data end where the rows stop looking like data, however many lines follow."""

import itertools
import re
from collections import Counter

from bayeslab_data.tables.cells import STATISTIC, SUMMARY, has_digit, is_mark, kind_of
from bayeslab_data.tables.kinds import VALUED, Neighbours, has_a_label_for_a_value, tally
from bayeslab_data.tables.reading import Row

LOOK_BACK = 200  # rows of data against which a doubtful row is judged
_HEADS_NOTES = re.compile(r"(?i)(?:source|note|footnote)s?")


def is_surely_data(cells: list[str], kinds: list[str]) -> bool:
    """Whether the row has too many values in the right places to be a footnote or a setting."""
    fit, misfit = tally(cells, kinds)
    if fit <= misfit or cells[0].endswith(":") or has_a_label_for_a_value(cells, kinds):
        return False
    if fit > 1:
        return True
    if len(cells) < len(kinds):
        return False
    # One value is enough if there could be no more, or if the rest of the row is no footnote's.
    labels = [cell for cell, kind in zip(cells, kinds) if kind == "text"]
    if sum(kind in VALUED for kind in kinds) == 1 or len(labels) > 1 and all(labels):
        return True
    return kinds[0] in VALUED and not any(kind_of(cell) == "text" for cell in cells[1:])


def footer_start(rows: list[Row], kinds: list[str]) -> int:
    """The index of the first of the last `rows` that is not data. The very first is."""
    end = len(rows)
    while end > 1 and (
        not is_surely_data(rows[end - 1].cells, kinds) or _sums_up(rows, end, kinds)
    ):
        end -= 1
    if end == len(rows):
        return end
    above = Neighbours(rows[max(end - LOOK_BACK, 0) : end], kinds)

    labels = Counter(row.cells[0] for row in rows[end:] if tally(row.cells, kinds)[0])

    def is_like_data(cells: list[str]) -> bool:
        fit, misfit = tally(cells, kinds)
        if above.share_a_label(cells) or _has_only_slips(cells, kinds):
            return True
        is_whole = len(cells) >= len(kinds)
        if has_a_label_for_a_value(cells, kinds):
            fits = is_whole and fit >= misfit and kinds[0] != "date"
            return fits and (labels[cells[0]] > 1 or above.have_such_values(cells))
        if kind_of(cells[0]) != "text":
            return not misfit
        return not misfit and any(cells[1:]) and (is_whole or above.have_such_values(cells))

    def is_remark(at: int) -> bool:
        cells = rows[at].cells
        if _sums_up(rows, at + 1, kinds):
            return True
        return not above.share_a_label(cells) and _is_prose(cells, kinds)

    # Each paragraph of doubtful rows is judged whole, as far as its first remark.
    starts = [at for at in range(end + 1, len(rows)) if rows[at].line > rows[at - 1].line + 1]
    for start, past in itertools.pairwise([end, *starts, len(rows)]):
        stop = next(filter(is_remark, range(start, past)), past)
        paragraph = [row.cells for row in rows[start:stop]]
        is_apart = rows[start].line > rows[start - 1].line + 1
        is_labelled = len(paragraph) > 1 and has_a_label_for_a_value(paragraph[0], kinds)
        if (is_apart or is_labelled) and 2 * sum(map(is_like_data, paragraph)) <= len(paragraph):
            return start
        if stop < past:
            return stop
    return len(rows)


def _sums_up(rows: list[Row], end: int, kinds: list[str]) -> bool:
    """Whether the row before `end` is a total or a statistic, with a label of its own."""
    cells = rows[end - 1].cells
    label = next(filter(SUMMARY.fullmatch, cells[:3]), "")
    # "Max" may be a person and "SD" a state, so among labels they count only below a total or mean.
    below_a_total = any(SUMMARY.fullmatch(row.cells[0]) for row in rows[max(end - 6, 0) : end])
    if STATISTIC.fullmatch(cells[0]) and (kinds[0] != "text" or below_a_total):
        label = cells[0]
    earlier = rows[max(end - LOOK_BACK, 0) : end - 1] if label else []
    return bool(label) and not any(label in row.cells for row in earlier)


def _has_only_slips(cells: list[str], kinds: list[str]) -> bool:
    """Whether every cell where a value belongs is a short one with a digit, such as `<0.1`."""
    found = [cell for cell, kind in zip(cells, kinds) if kind in VALUED and not is_mark(cell)]
    are_short = all(has_digit(cell) and cell.count(" ") < 2 for cell in found)
    return len(cells) == len(kinds) and are_short and tally(cells, kinds)[1] > 0


def _is_prose(cells: list[str], kinds: list[str]) -> bool:
    """Whether the row is words for a reader, even if it stands right under the data."""
    fit, misfit = tally(cells, kinds)
    first, is_alone = cells[0], not any(cells[1:])
    if _has_only_slips(cells, kinds) and ": " not in first:
        return False
    if len(cells) > len(kinds) and misfit or kind_of(first) == "text" and first.endswith(":"):
        return True
    if fit:
        is_no_input = kinds[0] == "date" or misfit > fit or first.count(" ") > 2
        return is_no_input and has_a_label_for_a_value(cells, kinds)
    if kinds[0] in VALUED and len(kinds) > 1:
        return misfit > 0
    if kind_of(first) != "text":
        return misfit > 0
    if len(cells) != len(kinds):
        return True
    is_sentence = ": " in first or first.count(" ") > 5 or first[0] in "*†‡©(["
    return is_alone and (is_sentence or bool(_HEADS_NOTES.fullmatch(first)))
