"""A chat as a log of numbered events, and the summary folded from it."""
