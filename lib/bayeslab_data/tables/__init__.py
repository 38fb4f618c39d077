"""Read a table from a file as people really save it."""

from bayeslab_data.tables.reader import read_table

__all__ = ["read_table"]
