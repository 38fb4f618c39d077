"""Panels for the lessons, one module a topic. They dress the arrays that they are handed."""
