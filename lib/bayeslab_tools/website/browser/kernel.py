"""Runs as JupyterLite's kernel starts."""


def _set_up() -> None:
    from typing import Any

    from bayeslab_integers import Rewriter
    from IPython import get_ipython

    def explain(shell: Any, kind: type, error: ModuleNotFoundError, *_: Any, **__: Any) -> None:
        words = (
            f"{error}. Python in the browser has numpy and bayeslab, but no scipy, pandas or "
            "matplotlib, and cannot add them. The course's exercises need none of them. To draw, "
            "use Picture and marks, as the lessons do. For any other package, download this "
            "notebook and install the course: see 'Running the notebooks' on the course's website."
        )
        shell._showtraceback(kind, error, [words, *getattr(error, "__notes__", [])])

    shell: Any = get_ipython()
    shell.ast_transformers.append(Rewriter())
    shell.set_custom_exc((ModuleNotFoundError,), explain)
    # By this, as under ipykernel, a cell that runs again closes the explorers that it last made.
    type(shell).parent_header = property(lambda self: self.kernel.get_parent())


_set_up()
del _set_up
