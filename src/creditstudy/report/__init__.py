"""Run the notebooks, and turn their outputs into one page."""
