"""Results into sentences and doubts. Nothing below this words a result."""
