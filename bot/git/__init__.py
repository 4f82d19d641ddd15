"""Git repositories, read by commit and written without a work tree."""
