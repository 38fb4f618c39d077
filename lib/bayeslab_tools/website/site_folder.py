"""Put a built site in its folder, touching only the files that an earlier build put there."""

import contextlib
import os
from pathlib import Path

from bayeslab_data import writing
from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError

RECORD = ".bayeslab-site.json"
_RECORD = edits.Manifest(RECORD, several=True)


def demand_ours(out: Path) -> edits.Digests:
    """What was built in `out`. It fails unless `out` is new, empty or an earlier build."""
    if not os.path.lexists(out) or (out.is_dir() and not any(out.iterdir())):
        return {}
    record = _RECORD.read(out)
    if record is None:
        raise CourseError(
            f"{out} exists and is not a site that this command built; name a new or empty folder"
        )
    ours = _files(out) & record.keys()
    _refuse(out, [name for name in ours if not _is_built(out / name, record[name])])
    return record


def install(built: Path, out: Path) -> None:
    """Files that the user has added, such as CNAME or .git, stay."""
    old = demand_ours(out)
    ours = _files(out) & old.keys()
    new = {name: [edits.digest((built / name).read_bytes())] for name in sorted(_files(built))}
    _refuse(out, [name for name in new if name not in ours and _is_taken(out, name)])
    out.mkdir(parents=True, exist_ok=True)
    # If we are interrupted, the next run must know both builds' files for its own.
    _RECORD.write(out, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        _place(built / name, out / name)
    for name in ours - new.keys():
        (out / name).unlink()
        with contextlib.suppress(OSError):  # unless something else is in it
            (out / name).parent.rmdir()
    _RECORD.write(out, new)


def _files(folder: Path) -> set[str]:
    """Found by looking, and not through links, so that no record can name a file elsewhere."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix() for path in paths}


def _is_built(path: Path, digests: list[str]) -> bool:
    return not path.is_symlink() and edits.digest(path.read_bytes()) in digests


def _is_taken(out: Path, name: str) -> bool:
    parents = [out / parent for parent in Path(name).parents[:-1]]
    return os.path.lexists(out / name) or any(p.is_symlink() or p.is_file() for p in parents)


def _refuse(out: Path, names: list[str]) -> None:
    if names:
        listed = ", ".join(sorted(names)[:5]) + (" and more" if len(names) > 5 else "")
        raise CourseError(
            f"a build would replace what was edited or added in {out}: {listed}. "
            "Move that away, or name another folder"
        )


def _place(source: Path, target: Path) -> None:
    writing.replace(target, source.read_bytes())
