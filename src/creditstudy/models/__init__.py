"""Step 4, models: each is one function, `fit(rows)`, that its chapter and the validation both call."""
