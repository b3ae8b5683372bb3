"""Neighbors by degree: the nearer two rows, the more they are alike."""
