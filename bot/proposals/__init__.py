"""A proposal's life: its states, what is stored with it, and when an approval counts."""
