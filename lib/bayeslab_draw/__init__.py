"""Pictures as values, their layout, their painters, and explorers."""
