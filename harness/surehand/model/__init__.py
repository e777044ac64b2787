"""Ollama: `client` asks a model, `status` says which one, `replies` reads what it wrote."""
