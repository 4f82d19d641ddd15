"""The kinds of finding. Each module here has a function `remarks`, and is found by being here."""
