"""Results as sections, for widgets, pages and the command line."""
