"""Reading tables from files, and the form of the lesson "Your own data"."""
