"""The table of points: its format, its decisions and its exports. It needs no training code."""
