"""Help inside a cell: Edit here and inline completion."""
