"""What the first cell of an exercise sheet calls."""

from bayeslab_tutor.checking import checker, grader

__all__ = ["checker", "grader"]
