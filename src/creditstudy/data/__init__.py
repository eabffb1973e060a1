"""Columns to rows: their roles, the outcome, the applicants and the hold-out."""
