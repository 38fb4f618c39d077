"""The parts of `bayeslab mark`: find the submissions, run them apart, judge, and report."""

PROGRESS = ".marking"  # every marks folder holds a folder of this name
