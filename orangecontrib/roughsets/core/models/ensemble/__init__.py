"""Ensembles: members of several kinds, each on a reduct of its own."""
