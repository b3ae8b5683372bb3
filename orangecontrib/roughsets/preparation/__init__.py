"""From a user's file to a decision table, and from next month's file to a model's columns."""
