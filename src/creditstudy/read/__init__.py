"""Bytes to typed columns. This knows files, and nothing of credit."""
