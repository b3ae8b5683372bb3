"""Results as Tables, for the outputs of widgets."""
