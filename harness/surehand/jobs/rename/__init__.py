"""Rename across the project, or say why that is not safe."""
