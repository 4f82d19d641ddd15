"""From what a person wrote to typed operations: annotate, list candidates, score, pass the gate."""
