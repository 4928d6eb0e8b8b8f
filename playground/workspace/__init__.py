"""Workspaces, the sources that they open from, and where they are kept."""
