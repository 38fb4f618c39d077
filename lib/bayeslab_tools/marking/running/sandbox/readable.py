"""Which files a student's code may read: Python and its libraries, without anything private.

Landlock grants a folder with all that is below it, and cannot take a part back. So a folder that
holds something private is not granted itself: each of its other entries is.
"""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/matplotlib", "/usr/share/zoneinfo", "/usr/share/icu"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/os-release"),
    *("/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    # The libraries of a Python from Nix, Homebrew or Apple.
    *("/nix/store", "/home/linuxbrew/.linuxbrew/Cellar", "/opt/homebrew/Cellar"),
    *("/usr/local/Cellar", "/System/Library", "/private/var/db/dyld", "/private/var/db/timezone"),
)
# Not the whole prefix: that may be the course's folder, or ~/.local.
_UNDER_A_PREFIX = ("lib", "lib64", "pyvenv.cfg", "Python", "share/zoneinfo")
_OTHER_INSTALLATIONS = "python*/*-packages/bayeslab/notebooks"


def grants(private: Iterable[Path]) -> set[Path]:
    """Real paths. Python is granted even if it lies inside something private, such as home."""
    hidden = {path.resolve() for path in private}
    prefixes = (Path(sys.prefix), Path(sys.base_prefix))
    wanted = [Path(sys.executable), *map(Path, _SYSTEM)]
    wanted += [prefix / name for prefix in prefixes for name in _UNDER_A_PREFIX]
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    wanted += [path for folder in libraries if folder for path in Path(folder).glob("*.so*")]
    roots = {path.resolve() for path in wanted if os.path.exists(path)}
    for entry in {Path(entry).resolve() for entry in sys.path if os.path.exists(entry)} - hidden:
        if roots.isdisjoint([entry, *entry.parents]):
            roots.update(_importable(entry))
        hidden.add(entry / "bayeslab" / "notebooks")
    hidden.update(path for root in roots for path in root.glob(_OTHER_INSTALLATIONS))
    hidden = {path.resolve() for path in hidden if os.path.exists(path)}
    return {part for root in roots for part in _without(root, hidden)}


def _importable(entry: Path) -> list[Path]:
    """PYTHONPATH or an editable install may name a folder that holds much else besides code."""
    if entry.is_file() or any(entry.glob("*.dist-info")):
        return [entry]
    return [
        path.resolve()
        for path in _entries(entry)
        if path.suffix in (".py", ".so") or os.path.exists(path / "__init__.py")
    ]


def _without(path: Path, hidden: Collection[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    if not (below := [each for each in hidden if each.is_relative_to(path)]):
        yield path
        return
    for entry in _entries(path):
        if not entry.is_symlink():  # a grant would follow it, wherever it leads
            yield from _without(entry, below)


def _entries(folder: Path) -> list[Path]:
    return list(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else []


def search_path(granted: Collection[Path], links: Path) -> list[str]:
    """`sys.path` for confined code.

    `import` lists a folder, which is refused if only its entries are granted. A folder of links to
    those entries, made under `links`, stands in for it.
    """
    partly_granted = {parent for path in granted for parent in path.parents}

    def link(folder: Path, stand_in: Path) -> None:
        stand_in.mkdir()
        for entry in _entries(folder):
            if entry in granted or entry.is_symlink():
                (stand_in / entry.name).symlink_to(entry)
            elif entry in partly_granted:
                link(entry, stand_in / entry.name)

    path = []
    for number, entry in enumerate(Path(entry).resolve() for entry in sys.path):
        if any(folder in granted for folder in (entry, *entry.parents)):
            path.append(str(entry))
        elif entry in partly_granted:
            link(entry, links / str(number))
            path.append(str(links / str(number)))
    return path
