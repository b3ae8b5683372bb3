"""The scorecard for Orange Tables."""
