"""Styled text for traces, templates and diagnostics, free of any one display."""
