"""The door by which every model gets new rows: it mends, answers or refuses."""
