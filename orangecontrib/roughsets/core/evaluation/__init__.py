"""Which rows to hold out, and how to score predictions of them."""
