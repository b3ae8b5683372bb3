"""What could make a good score wrong or unfair: changes, leaks and proxies."""
