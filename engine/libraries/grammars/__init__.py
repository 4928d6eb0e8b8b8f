"""What each family of libraries makes of a template's text."""
