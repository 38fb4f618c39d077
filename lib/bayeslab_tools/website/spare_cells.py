"""Find the cells that no explorer needs, so that a page's Python need not wait for them."""

from bayeslab_tools.decks import statements

# Leaving them out must save this many seconds in an install, and this share of the whole wait.
_LEAST_SECONDS, _LEAST_SHARE = 0.2, 0.2


def among(sources: list[str], seconds: list[float], with_explorers: set[int]) -> list[int]:
    """Their numbers, or none if they are all quick. `sources` ends at the last explorer.

    This reads the code, which cannot show every way in which one cell affects another. So
    page_python.js checks each explorer's first picture, and runs every cell if one is wrong.
    """
    needed = set(with_explorers)
    while (more := _needed_by(sources, needed)) - needed:
        needed |= more
    spare = [at for at in range(len(sources)) if at not in needed]
    saved = sum(seconds[at] for at in spare)
    # An explorer's own time is mostly that of drawing its ready-made frames.
    whole = sum(seconds[at] for at in range(len(sources)) if at not in with_explorers)
    return spare if saved >= max(_LEAST_SECONDS, _LEAST_SHARE * whole) else []


def _needed_by(sources: list[str], cells: set[int]) -> set[int]:
    program = statements.Program()
    numbers = [program.add(statements.split(source, has_output=True)) for source in sources]
    first = set(program.run([number for at in sorted(cells) for number in numbers[at]]))
    return {at for at, own in enumerate(numbers) if first.intersection(own)}
