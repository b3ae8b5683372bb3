"""Columns that are made from dates and texts. Each knows its sources."""
