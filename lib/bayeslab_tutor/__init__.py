"""The tutor in every exercise sheet: `check`, `ask`, and the format in which a sheet is stored."""
