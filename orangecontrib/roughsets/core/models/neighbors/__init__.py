"""Models that predict a row from the rows like it."""
