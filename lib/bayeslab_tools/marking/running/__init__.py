"""The second stage of marking: run each submission apart, and judge its answers."""
