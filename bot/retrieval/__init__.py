"""Finding the files and passages that a request is about."""
