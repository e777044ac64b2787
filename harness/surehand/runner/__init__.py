"""Runs code: the user's interpreter, in a child process, on a scratch copy of the project.

This guards against accidents, not against hostile code.
"""
