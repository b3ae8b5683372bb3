"""From a log, or from durations, to rows that a model can learn from."""
