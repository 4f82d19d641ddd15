"""The code model: what an application's PHP means, from the repository alone and without running it."""
