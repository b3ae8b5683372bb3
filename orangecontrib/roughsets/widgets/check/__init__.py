"""The parts of the Reduct Check widget."""
