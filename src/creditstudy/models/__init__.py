"""Step 4, models: each is one function, `fit(rows)`, for its chapter and the validation alike."""
