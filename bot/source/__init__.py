"""What each file of a commit holds, parsed once per blob."""
