"""The parts of the command line. `__main__.py` joins them."""
