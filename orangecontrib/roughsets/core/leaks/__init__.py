"""Finds leaks: columns that may have been recorded after the decision."""
