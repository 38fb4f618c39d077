"""Read a table from a file as people really save it."""

from bayeslab_data.tables.reader import read_table
from bayeslab_data.tables.reading import NeedsOption

__all__ = ["NeedsOption", "read_table"]
