"""Reading TypeScript and JavaScript."""
