"""Talking to a running server through the SDK's client."""
