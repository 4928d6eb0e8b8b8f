"""One module for each library: what it accepts, normalises, matches, decodes, screens, converts and replies."""
