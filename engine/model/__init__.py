"""Frozen data that every layer shares: what is declared, what is found, and what would mend it."""
