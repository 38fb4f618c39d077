"""Tell the reader when a lesson and the installed helper are of different ages."""

VERSION = "0.3.0"

_OLDEST_LESSON = "0.2"  # raise this when a name that such a lesson calls is taken away
_UPDATE = "run `bayeslab start --update` in the folder of your course. Your work is kept."


def written_for(version: str) -> None:
    """Stop unless this helper can run a lesson written for `version`, such as "0.3"."""
    wanted, oldest, installed = (
        [int(part) for part in each.split(".")[:2]] for each in (version, _OLDEST_LESSON, VERSION)
    )
    both = f"This lesson was written for bayeslab {version}, and {VERSION} is installed."
    if wanted > installed:
        raise ImportError(
            f"{both} Install the newer bayeslab as you installed this one, then restart the kernel."
        )
    if wanted < oldest:
        raise ImportError(f"{both} That version cannot run it. To get the new lesson, {_UPDATE}")
    if wanted < installed:
        from IPython.display import display

        # Not printed, so that what the lesson prints stays the same in every release.
        display({"text/markdown": f"*{both}* To get any newer lesson, {_UPDATE}"}, raw=True)
