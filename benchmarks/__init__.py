"""Measurements of speed and accuracy. They are not installed."""
