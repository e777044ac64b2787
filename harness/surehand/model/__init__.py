"""`client` asks a model, `status` says which one, and `replies` reads what it wrote."""
