"""Step 1, table: a file becomes typed columns, an outcome, training rows and a hold-out."""
