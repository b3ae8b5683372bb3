"""What several widgets share: base classes, forms, views and the recipe."""
