"""Runs in the kernel of a lecturer's own lesson, which may use pyplot and magics."""

import gc

from bayeslab_draw.explorer import Explorer
from support.drawing import settings


def sweep():
    """Move every control of every explorer, and print the settings that fail."""
    failed = []
    for explorer in [each for each in gc.get_objects() if type(each) is Explorer]:
        for values in settings(explorer):
            explorer.set(**values)
            if explorer.error:
                failed.append((explorer.view.__name__, values, explorer.error))
    print("Failed:", failed)
