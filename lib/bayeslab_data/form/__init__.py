"""The form of "Your own data": choose a file and two columns, and every explorer follows."""
