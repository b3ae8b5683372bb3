"""Controls. They edit plain values and know no widget."""
