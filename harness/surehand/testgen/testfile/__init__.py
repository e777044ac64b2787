"""Write tests into a project, in its style, and run them. `write-tests` and `add` share this."""
