"""Models of Case History's tables: their columns in SQL, and the chance of ending."""
