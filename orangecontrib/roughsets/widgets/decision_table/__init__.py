"""The parts of the Decision Table widget."""
