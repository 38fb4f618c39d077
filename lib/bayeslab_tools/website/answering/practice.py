"""List all that a reader can answer, and write the page that deals questions from it."""

import json
from pathlib import Path

from bayeslab_tools.website import contents, prose
from bayeslab_tools.website.answering import LISTING, PRACTICE_PAGE, markup


def write(
    sources: Path,
    lessons: list[contents.Listed],
    sheets: list[contents.Listed],
    others: list[contents.Listed],
) -> bool:
    """Return whether there is a practice page. A course with no questions has none."""
    listing = {
        entry.name.with_suffix("").as_posix(): {"id": entry.id, **entry.page.metadata.answering}
        for entry in [*lessons, *sheets, *others]
    }
    (sources / LISTING).write_text(json.dumps(listing), encoding="utf-8")
    topics = [
        (sheet, contents.partner(sheet, lessons))
        for sheet in sheets
        if sheet.page.metadata.answering["questions"]
    ]
    if topics:
        html = markup.filled("practice.html", topics=topics)
        text = f"# Practice\n\n{prose.raw(html)}\n"
        (sources / f"{PRACTICE_PAGE}.md").write_text(text, encoding="utf-8")
    return bool(topics)
