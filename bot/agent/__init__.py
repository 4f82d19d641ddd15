"""What a language model adds: prose answers, plans and open-ended changes."""
