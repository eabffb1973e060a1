"""A saved table of points against new rows. It needs no training data."""
