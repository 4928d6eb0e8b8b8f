"""Servers, their resources, and the way of one URI through them."""
