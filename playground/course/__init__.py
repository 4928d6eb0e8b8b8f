"""Courses: exercises as data, judged by the engine."""
