"""The registry's jobs as tools for coding agents, over the Model Context Protocol."""
