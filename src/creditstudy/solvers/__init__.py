"""Step 3, fit: logistic regression on arrays. Nothing here knows of files or columns."""
