"""Step 5, validation: how good each model is on rows that taught it nothing."""
