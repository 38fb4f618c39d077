"""Everything that reads a format which an earlier release stored."""
