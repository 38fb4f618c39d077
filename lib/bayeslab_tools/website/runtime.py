"""Python for the browser, and reveal.js: fetched into a cache, and then put in the site."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import bayeslab
from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError

FOLDER = "_python"
REVEAL_FOLDER = "_reveal"
BROWSER = Path(__file__).with_name("browser")
# Pyodide, its wheels' platform and JupyterLite's kernel go together: see docs/website-internals.md.
_PYODIDE = "pyodide@314.0.8"
_PLATFORM = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]
_CORE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]
_PINS = {
    "wheels": """numpy==2.6.0 contourpy==1.4.0 anywidget==0.11.0 asttokens==3.0.2 comm==0.2.3
        decorator==5.2.1 executing==2.3.0 ipython==9.12.0 ipython-pygments-lexers==1.2.0
        ipywidgets==8.1.9 jedi==0.19.2 matplotlib-inline==0.2.2 micropip==0.11.1 parso==0.8.6
        prompt-toolkit==3.0.53 psygnal==0.17.0 pure-eval==0.2.4 pygments==2.21.1 stack-data==0.6.3
        traitlets==5.16.1 typing-extensions==4.16.0 wcwidth==0.9.6""".split(),  # noqa: SIM905
    "extensions": ["jupyterlite-pyodide-kernel==0.8.8", "jupyterlab-widgets==3.0.17"],
    "builder": ["jupyterlite-core==0.8.8", "doit==0.37.0"],
}
_REVEAL = "reveal.js@6.0.2"
_REVEAL_FILES = ["dist/reveal.js", "dist/reveal.css", "LICENSE"]
_PACKAGES = ("bayeslab", "bayeslab_draw", "bayeslab_data", "bayeslab_tutor")
_FOR_A_PAGE = ["numpy", "contourpy", "bayeslab"]


def script(*names: str) -> str:
    """These files of browser/ as one script, in which each may use those before it."""
    return "\n".join((BROWSER / name).read_text(encoding="utf-8") for name in names)


def fetched() -> Path:
    """The folder of the cache that holds Python and all that is pinned with it."""

    def fetch(draft: Path) -> None:
        _unpack(_PYODIDE, [*_CORE, "pyodide-lock.json"], draft / "core")
        for part, pins in _PINS.items():
            how = ["install", "--target"] if part == "builder" else ["download", *_PLATFORM, "-d"]
            options = ["--no-deps", "--only-binary=:all:", "--retries=2", "--quiet"]
            call("pip", [sys.executable, "-m", "pip", *how, str(draft / part), *options, *pins])

    return _cached("Python for the browser", [_PYODIDE, _PLATFORM, _PINS], fetch)


def fetched_reveal() -> Path:
    """The folder of the cache that holds reveal.js, which presents the decks."""
    return _cached(
        "reveal.js", [_REVEAL, _REVEAL_FILES], lambda draft: _unpack(_REVEAL, _REVEAL_FILES, draft)
    )


def _cached(what: str, pins: object, fetch: Callable[[Path], None]) -> Path:
    """A folder named by `pins`, which `fetch` fills once. It appears whole, or not at all."""
    from platformdirs import user_cache_dir

    cache = Path(os.environ.get("BAYESLAB_CACHE") or user_cache_dir("bayeslab")).resolve()
    home = cache / edits.digest(repr(pins).encode())
    if home.is_dir():
        return home
    if not shutil.which("npm"):
        raise CourseError("npm, which comes with Node.js, is not installed")
    print(f"Fetching {what}, once, into {home}", flush=True)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        fetch(draft := Path(scratch, "draft"))
        if not home.is_dir():  # unless another build got there first
            draft.rename(home)
    return home


def _unpack(package: str, names: list[str], folder: Path) -> None:
    """Put these files of an npm package side by side in `folder`."""
    patience = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--fetch-timeout=120000"]
    command = [str(shutil.which("npm")), "pack", package, "--loglevel=error", *patience]
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        call("npm", command, cwd=scratch)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            for name in names:
                content = archive.extractfile(f"package/{name}")
                assert content, f"{name} is not a file"
                (folder / Path(name).name).write_bytes(content.read())


def call(name: str, command: list[str], **options: Any) -> None:
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    if result.returncode:
        last_words = (result.stderr or result.stdout).strip().splitlines()[-12:]
        raise CourseError("\n    ".join([f"{name} failed:", *last_words]))


def install(cached: Path, site: Path) -> dict[str, Any]:
    """Copy it into `site`, and say where its parts are, from the top of the site."""
    home = site / FOLDER / cached.name
    shutil.copytree(cached / "wheels", home)
    for name in _CORE:
        shutil.copyfile(cached / "core" / name, home / name)
    _write_helper(home)
    wheels = {
        path.name.split("-")[0].replace("_", "-"): path for path in sorted(home.glob("*.whl"))
    }
    lock = json.loads((cached / "core/pyodide-lock.json").read_bytes())
    lock["packages"] = {name: _lock_entry(name, path) for name, path in wheels.items()}

    def written(name: str, content: bytes) -> str:
        """Named by its content, so that no browser mixes an old build's files with new ones."""
        path = home / name.format(edits.digest(content))
        path.write_bytes(content)
        return path.relative_to(site).as_posix()

    lock_file = written("lock-{}.json", json.dumps(lock).encode())
    for_a_page = [*(home / n for n in _CORE), site / lock_file, *(wheels[n] for n in _FOR_A_PAGE)]
    return {
        "pyodide": (home / _CORE[0]).relative_to(site).as_posix(),
        "lock": lock_file,
        "worker": written("worker-{}.js", script("downloads.js", "worker.js").encode()),
        "packages": _FOR_A_PAGE,
        "files": [path.relative_to(site).as_posix() for path in for_a_page],
        "bytes": sum(path.stat().st_size for path in for_a_page),
        "everything": list(wheels),
    }


def install_reveal(cached: Path, site: Path) -> str:
    """Copy it into `site`, and say where it is, from the top of the site."""
    folder = f"{REVEAL_FOLDER}/{cached.name}"
    shutil.copytree(cached, site / folder)
    return folder


def _lock_entry(name: str, wheel: Path) -> dict[str, Any]:
    return {
        "name": name,
        "version": wheel.name.split("-")[1],
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "install_dir": "site",
        "package_type": "package",
        "depends": [],  # whoever starts Python names all that they need
        "imports": [],
    }


def _write_helper(folder: Path) -> None:
    """A wheel of the helper that is running, without the notebooks, which include solutions."""
    library, version = Path(bayeslab.__file__).parents[1], metadata.version("bayeslab")
    name, files = f"bayeslab-{version}", {}
    for path in sorted(path for package in _PACKAGES for path in (library / package).rglob("*")):
        parts = path.relative_to(library).parts
        is_hidden = any(part.startswith(".") for part in parts)
        if path.is_file() and not is_hidden and not {"notebooks", "__pycache__"} & set(parts):
            files["/".join(parts)] = path.read_bytes()
    files |= {
        "bayeslab_integers.py": (BROWSER / "integers.py").read_bytes(),
        "bayeslab_page.py": (BROWSER / "page.py").read_bytes(),
        f"{name}.data/data/etc/ipython/startup/bayeslab.py": (BROWSER / "kernel.py").read_bytes(),
        f"{name}.dist-info/METADATA": f"Name: bayeslab\nVersion: {version}\n".encode(),
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        for inside, data in files.items():
            wheel.writestr(zipfile.ZipInfo(inside), data, zipfile.ZIP_DEFLATED)  # with no date
    build = edits.digest(content.getvalue())
    (folder / f"{name}-0{build}-py3-none-any.whl").write_bytes(content.getvalue())
