"""A class with written answers to sheet 01, and the scoring page's server in a thread."""

import threading
from contextlib import contextmanager

from bayeslab_tools.marking.scoring_page.server import Server
from support.marking import FILE, blank_sheet, hand_in, mark, read_table, solutions_in

ESSAYS = {
    "ann": r"The base rate matters: $P(h \mid D) = \frac{P(D \mid h) P(h)}{P(D)}$ is small.",
    "ben": "Most positives are false. <script>document.title = 'run'</script>",
    "cho": "The test is 98% sure, so he is ill.",
    "dev": "",
}


def hand_in_essays(folder, essays):
    sheets = {f"{student}/{FILE}": blank_sheet() for student in essays}
    for sheet, essay in zip(sheets.values(), essays.values()):
        for cell in sheet["cells"]:
            if essay and "".join(cell["source"]) == "YOUR ANSWER HERE":
                cell["source"] = essay
    return hand_in(folder, sheets)


def marked_class(folder):
    source = hand_in_essays(folder / "class", ESSAYS)
    mark(source, folder / "marks", "--solutions", solutions_in(folder))
    return folder / "marks"


@contextmanager
def serving(out):
    with Server(out) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def in_the_table(out, column="score"):
    return {row["student"]: row[column] for row in read_table(out / "written.csv") if row[column]}
