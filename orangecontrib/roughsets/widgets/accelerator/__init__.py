"""The parts of the Three-Way Accelerator widget."""
