"""Orange learners and their models."""
