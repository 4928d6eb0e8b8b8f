"""URI templates: syntax, matching and expansion."""
