"""If-then rules, and how they are induced."""
