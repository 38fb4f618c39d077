"""Choose what a wheel or an sdist holds. Its notebooks are built as a handout's are."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SLIDE_MODE = "share/jupyter/labextensions/bayeslab-slide-mode"
_TYPING = "lib/bayeslab_tools/website/browser/typing.js"  # JupyterLite needs it too
_IN_AN_SDIST = ("lib", "benchmarks", "docs", "tests")


class CourseHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        sys.path.insert(0, str(root / "lib"))
        from bayeslab_tools.handout import contents

        def files_in(folder: Path) -> list[Path]:
            names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
            return sorted(name for name in names if not contents.is_withheld(name))

        self._scratch = tempfile.TemporaryDirectory(prefix="bayeslab-")
        included = build_data["force_include"]
        if self.target_name == "sdist":
            for folder in _IN_AN_SDIST:
                for name in files_in(root / folder):
                    included[str(root / folder / name)] = f"{folder}/{name.as_posix()}"
            included |= self._notebooks("notebooks")
            return
        extension = root / "lib/slide_mode"
        for name in files_in(extension):
            build_data["shared_data"][str(extension / name)] = f"{_SLIDE_MODE}/{name.as_posix()}"
        build_data["shared_data"][str(root / _TYPING)] = f"{_SLIDE_MODE}/static/typing.js"
        if version != "editable":  # an editable install uses the checkout's code and notebooks
            for name in files_in(root / "lib"):
                if name.parts[0].startswith("bayeslab"):
                    included[str(root / "lib" / name)] = name.as_posix()
            included |= self._notebooks("bayeslab/notebooks")

    def _notebooks(self, place: str) -> dict[str, str]:
        from bayeslab_tools.handout import outgoing

        files = outgoing.build(Path(self.root, "notebooks"), solutions=True, public_notes=True)
        included = {}
        for name, content in files.items():
            built = Path(self._scratch.name, name)
            built.parent.mkdir(parents=True, exist_ok=True)
            built.write_bytes(content)
            included[str(built)] = f"{place}/{name.as_posix()}"
        for name, remark in files.remarks.items():
            print(f"{name}: {remark}", file=sys.stderr)
        return included

    def finalize(self, *_: Any) -> None:
        self._scratch.cleanup()
