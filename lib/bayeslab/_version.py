"""Tell the reader when a lesson and the installed helper are of different ages."""

VERSION = "0.3.0"


def written_for(version: str) -> None:
    """Stop if the helper is older than `version`, such as "0.2", and say so if it is newer."""
    wanted, installed = ([int(part) for part in each.split(".")[:2]] for each in (version, VERSION))
    both = f"This lesson was written for bayeslab {version}, and {VERSION} is installed."
    if wanted > installed:
        raise ImportError(
            f"{both} Install the newer bayeslab as you installed this one, then restart the kernel."
        )
    if wanted < installed:
        from IPython.display import display

        advice = "It still works. `bayeslab start --update` fetches any newer version of it."
        # Not printed, so that what the lesson prints stays the same in every release.
        display({"text/markdown": f"*{both}* {advice}"}, raw=True)
