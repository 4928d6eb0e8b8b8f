"""The static site: building it, and the part of it that runs in the browser."""
