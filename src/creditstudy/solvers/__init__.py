"""Logistic regression and its measures: arrays in, arrays out."""
