"""The real libraries, each in an environment of its own, as oracles."""
