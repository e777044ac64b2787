"""The rules that report faults, and the fixes for them."""
