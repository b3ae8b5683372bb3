"""What predicts: neighborhoods, rules and the reducts of an ensemble."""
