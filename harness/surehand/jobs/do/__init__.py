"""Plain words and request comments. Empty, since the server imports `comment` at start."""
