"""Values and pure decisions. Nothing here talks to a service."""
