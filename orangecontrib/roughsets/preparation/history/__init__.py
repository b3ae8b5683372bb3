"""Case History: from a log, or from durations, to a decision table."""
