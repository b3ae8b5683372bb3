"""A decision table as arrays: its decision, encodings and prices."""
