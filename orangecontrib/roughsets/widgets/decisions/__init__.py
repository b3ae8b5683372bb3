"""The parts of Three-Way Decisions."""
