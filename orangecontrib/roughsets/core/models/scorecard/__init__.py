"""Moved to core/scorecard."""
