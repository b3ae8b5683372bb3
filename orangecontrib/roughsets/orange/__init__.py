"""Orange Tables in and out of the core."""
