"""What members owe."""
