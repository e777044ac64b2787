"""What names mean: scopes, types and references, read from source. Nothing here runs code."""
