"""Sequential three-way decisions: a case is decided, or deferred to dearer columns."""
