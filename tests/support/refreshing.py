"""Editing a notebook as its author does."""

import nbformat

from bayeslab_tools import kernel, notebook_files


def edit(path, old, new, run=False):
    """As in JupyterLab: change the cells, perhaps run them, and save."""
    notebook = notebook_files.read(path)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    if run:
        kernel.execute(notebook, path)
    nbformat.write(notebook, path)
