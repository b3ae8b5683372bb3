"""The parts of the Case History widget."""
