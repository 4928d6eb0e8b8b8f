"""Oracles, generators and drivers that the tests share."""
