"""A Laravel application, understood without running it."""
