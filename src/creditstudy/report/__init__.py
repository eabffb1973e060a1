"""Step 7, report: run the notebooks and turn their outputs into one page."""
