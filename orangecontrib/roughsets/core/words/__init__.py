"""A text as a condition: it lies in one granule for each of its words."""
