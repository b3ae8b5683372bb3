"""Compiling, threads and progress."""
