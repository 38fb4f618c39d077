"""The stages of `bayeslab mark`. Each imports only those before it, and mark.py calls them in turn.

intake: who handed in what. record: what the marks folder remembers. running: the students' code.
grading: a row for each student and sheet. reports: the tables, pages and gradebooks.
"""

PROGRESS = ".marking"  # every marks folder holds a folder of this name
