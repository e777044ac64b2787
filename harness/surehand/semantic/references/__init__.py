"""Find every use of a symbol, and say how certain each one is."""
