"""Diagnostics and checked fixes."""
