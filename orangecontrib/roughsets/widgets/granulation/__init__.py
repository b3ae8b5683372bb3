"""The parts of the Neighborhood Granulation widget."""
