"""Which columns tell these rows apart: granulations, measures and searches."""
