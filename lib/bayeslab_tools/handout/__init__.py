"""What goes out to students, and how their copies are made and updated."""
