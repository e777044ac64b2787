"""The grammar that requests are read with. It knows nothing of any project."""
