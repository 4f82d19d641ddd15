"""Reviewing other people's changes."""
