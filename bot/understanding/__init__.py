"""Reading a request in Dutch, English or German as exact operations."""
