"""Which columns predict new rows, and how."""
