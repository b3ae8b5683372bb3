"""What each column tells about the decision, beside what it tells about a shuffled one."""
