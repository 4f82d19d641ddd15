"""Typed operations on the code, and the guards that every change must pass."""
