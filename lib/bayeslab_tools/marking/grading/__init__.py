"""Make one row for each student and sheet, and find what a person should look at."""
