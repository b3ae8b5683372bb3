"""Accept, defer or reject, for the rows of Orange Tables."""
