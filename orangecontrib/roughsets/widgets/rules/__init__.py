"""The parts of the Rough Rules widget."""
