"""Every guess about a user's table. `steps.py` lists them."""
