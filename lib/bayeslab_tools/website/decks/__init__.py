"""Each deck of lectures/ as a page that reveal.js presents. Sphinx has no part in it."""
