"""Real services, and the people and repositories on them, for the tests, the demo and the benchmarks."""
