"""The parts of Reduct Budget."""
