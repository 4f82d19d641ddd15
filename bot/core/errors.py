"""The two kinds of fault that Smid expects."""


class SmidError(Exception):
    """A fault that someone must mend. Its message is one line that names the cause."""


class UnavailableError(SmidError):
    """A passing fault: the same call may work later."""
