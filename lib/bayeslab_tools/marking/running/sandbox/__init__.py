"""Confine a student's code: what it may read, what it may ask of the kernel, and the proof."""
