"""Step 6, scoring: the table of points that is saved, and the decisions it makes."""
