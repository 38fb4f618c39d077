"""The last stage of marking: pages, tables and gradebooks."""
