"""Recognise which sheet a notebook is, also after the sheet has been renumbered or renamed."""

import re
from collections.abc import Iterable, Sequence

from bayeslab_tools import identity
from bayeslab_tools.marking.schemes import Scheme

_NUMBERED = re.compile(r"(?=(\d\d(?:[ _-][a-z0-9]+){1,12}))")


def labelled(sheet_id: str, label: str, schemes: Sequence[Scheme]) -> list[Scheme]:
    """The sheets that a notebook's metadata names, the likeliest first.

    The id decides. A name counts alone only where it is all that an old notebook stored.
    """
    is_only_a_name = sheet_id == identity.from_name("sheet", label)
    found = [s for s in schemes if s.id == sheet_id or (is_only_a_name and s.name == label)]
    return sorted(found, key=lambda scheme: (scheme.id != sheet_id, scheme.name != label))


def in_file_name(file_name: str, schemes: Sequence[Scheme]) -> dict[str, Scheme]:
    """The sheets whose present or first name is in `file_name`, by that name, longest first."""
    found = {scheme.name: scheme for scheme in schemes if scheme.name.lower() in file_name.lower()}
    by_id = {scheme.id: scheme for scheme in schemes}
    for run in _NUMBERED.findall(file_name.lower()):
        words = re.split(r"[ _-]", run)
        for length in range(2, len(words) + 1):
            name = "_".join(words[:length])
            if scheme := by_id.get(identity.from_name("sheet", name)):
                found.setdefault(name, scheme)
    return {name: found[name] for name in sorted(found, key=len, reverse=True)}


def all_names(paths: Iterable[str], labels: Iterable[str], schemes: Sequence[Scheme]) -> list[str]:
    """Every name that a sheet may have in these paths, and which is therefore no student's."""
    names = {scheme.name for scheme in schemes}
    names |= {label for label in labels if re.match(r"\d\d_", label)}
    names |= {name for path in paths for name in in_file_name(path, schemes)}
    return sorted(names)


def recognise(code: str, claimed: Sequence[Scheme], schemes: Sequence[Scheme]) -> Scheme | None:
    """What a notebook defines is better evidence than what its metadata or name has `claimed`."""
    defined = set(re.findall(r"(?m)^[ \t]*def +(\w+)", code))
    likeliest = max(schemes, key=lambda scheme: len(defined & scheme.coded.keys()))
    shared = len(defined & likeliest.coded.keys())
    for scheme in claimed:  # a resit may set the same functions as the sheet itself
        if shared and len(defined & scheme.coded.keys()) == shared:
            return scheme
    if 2 * shared > len(likeliest.coded):
        return likeliest
    if claimed:
        return claimed[0]
    return likeliest if shared >= 2 else None
