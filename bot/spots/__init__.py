"""The spots in code that steer behaviour: literal values, and chains of calls that declare something."""
