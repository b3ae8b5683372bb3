"""The life cycle of a widget."""
