"""The language server. This process answers keystrokes; jobs run in workers."""
