"""Share as a report: one HTML file of a notebook, which opens offline."""
