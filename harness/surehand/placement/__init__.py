"""Choose the module for a new function. `where`, `add` and `do` share this."""
