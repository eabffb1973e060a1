"""Rows to a fitted model. Each model is one function, for its chapter and the validation alike."""
