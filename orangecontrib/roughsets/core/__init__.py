"""The mathematics: NumPy arrays in, frozen results out. Knows neither Orange nor Qt."""
