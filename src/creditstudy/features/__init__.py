"""Bins and terms, learned from the rows given and no others."""
