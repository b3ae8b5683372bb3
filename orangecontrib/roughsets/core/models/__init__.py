"""What predicts: the scorecard, the ensemble, neighbors and rules; and how each column acts."""
