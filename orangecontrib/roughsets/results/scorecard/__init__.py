"""A scorecard, its edits and its tests in words."""
