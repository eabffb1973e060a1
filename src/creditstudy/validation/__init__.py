"""How good each model is on rows that taught it nothing: numbers, never files or sentences."""
