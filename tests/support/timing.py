"""How long a lesson takes, by the formula that docs/lecturing.md states."""

import re

STOP = "**A good place to stop.**"


def minutes(cells):
    total = 0
    for cell in cells:
        if cell.cell_type == "markdown":
            total += len(re.sub(r"(?s)\$\$.*?\$\$", "", cell.source).split()) / 100
            total += cell.source.count("$$") / 2 * 0.5 + cell.source.count("**Guess first") * 0.5
        else:
            outputs = [output.get("data", {}) for output in cell.outputs]
            if any(each.get("text/plain", "").startswith("Explorer") for each in outputs):
                total += 3
            elif any("image/png" in each for each in outputs):
                total += 0.5
            is_skipped = cell.metadata.get("jupyter", {}).get("source_hidden")
            if not is_skipped and "written_for" not in cell.source:
                total += sum(bool(line.strip()) for line in cell.source.splitlines()) / 5
    return total


def times(notebook):
    """Minutes to the stopping place, and in all. Without one, just the second."""
    cells = notebook.cells
    stops = [at + 1 for at, cell in enumerate(cells) if STOP in cell.source]
    return [minutes(cells[:end]) for end in [*stops, None]]
