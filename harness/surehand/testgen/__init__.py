"""Learn what a function does by calling it. `write-tests`, `explain` and `add` share this."""
