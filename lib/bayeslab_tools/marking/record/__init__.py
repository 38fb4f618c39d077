"""What a marks folder remembers from one run to the next."""
