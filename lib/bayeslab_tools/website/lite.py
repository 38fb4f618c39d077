"""JupyterLite, in which a student edits and runs the notebooks with nothing installed."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import nbformat

from bayeslab_tools import edits, notebook_files
from bayeslab_tools.website import catalogue, runtime

FOLDER = "jupyter"  # a browser files students' work under this address, so it must never change
_SCRIPTS = (
    *("store.js", "copies.js", "bar.js", "loading.js"),
    *("merging.js", "saving.js", "uploads.js", "typing.js", "notebook.js"),
)
# Jupyter's own buttons have no words, and its "run all" restarts Python after a question.
_RUN_BUTTONS = [
    {
        "name": "run",
        "command": "notebook:run-cell-and-select-next",
        "label": "Run cell",
        "rank": 30,
    },
    {"name": "run-all", "command": "notebook:run-all-cells", "label": "Run all", "rank": 30.5},
]
_SETTINGS = {
    "@jupyterlab/notebook-extension:panel": {"toolbar": _RUN_BUTTONS},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # saving.js does it
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,  # for an upload that asks for "python3"
    },
}


def build(
    cached: Path,
    python: dict[str, Any],
    files: dict[Path, bytes],
    entries: list[catalogue.Entry],
    site: Path,
) -> None:
    """Add JupyterLite to `site`, with the course's `files`."""
    source, out = site.with_name("lite"), site / FOLDER
    for name, content in files.items():
        copy = source / "files" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    for entry in entries:
        _adapt(source / "files" / entry.path, entry)
    kernel = {
        "pyodideUrl": f"./../{python['pyodide']}",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "lockFileURL": f"../{python['lock']}",
            "packages": python["everything"],
        },
    }
    page = {
        "appUrl": "./tree",
        "exposeAppInBrowser": True,  # to notebook.js
        "disabledExtensions": ["@jupyter-notebook/notebook-extension:tab-icon"],  # it has no icons
        "settingsOverrides": _SETTINGS,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    extensions = [*cached.glob("extensions/*.whl"), *cached.glob("wheels/anywidget-*.whl")]
    builder = {
        "output_dir": str(out),
        "federated_extensions": sorted(map(str, extensions)),
        "ignore_sys_prefix": True,  # this environment's own extensions need a server
        "no_sourcemaps": True,
    }
    (source / "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": page}))
    (source / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": builder}))
    paths = filter(None, [str(cached / "builder"), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    runtime.call("JupyterLite's build", command, cwd=source, env=environment)
    (out / "course.json").write_text(catalogue.as_json(entries), encoding="utf-8")
    _add_our_scripts(out)


def _add_our_scripts(out: Path) -> None:
    downloads = runtime.script("downloads.js")
    for worker in out.glob("extensions/@jupyterlite/pyodide-kernel-extension/static/*.worker.*js"):
        worker.write_bytes(downloads.encode() + worker.read_bytes())
    script = f'const WORKER_VERSION = "{edits.digest(downloads.encode())}";\n'
    script += runtime.script(*_SCRIPTS)
    ours = f"<head><script>{{\n{script}}}</script><style>\n{runtime.script('bar.css')}</style>"
    for app in ("notebooks", "tree", "lab", "edit"):
        index = out / app / "index.html"
        index.write_bytes(index.read_bytes().replace(b"<head>", ours.encode(), 1))


def _adapt(path: Path, entry: catalogue.Entry) -> None:
    """Label a notebook, so that a student's copy is known under any name."""
    notebook = notebook_files.read(path)
    notebook.metadata["kernelspec"] = {**notebook_files.KERNELSPEC, "name": "python"}
    notebook.metadata.setdefault("bayeslab", {})["id"] = entry.id
    notebook.metadata["bayeslab_folder"] = entry.folder
    notebook.metadata["bayeslab_edition"] = entry.edition
    # A file lists an output's lines, which a Jupyter server joins. JupyterLite does not.
    path.write_bytes(nbformat.writes(notebook, split_lines=False).encode())
