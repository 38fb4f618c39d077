"""The first stage of marking: who handed in what."""
