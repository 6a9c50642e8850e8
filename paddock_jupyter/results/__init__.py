"""Which results are still true: the record of runs, cell states, evidence and reports."""
