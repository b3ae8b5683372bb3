"""The parts of the Scorecard widget."""
