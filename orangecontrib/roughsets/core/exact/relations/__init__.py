"""Who is a row's neighbor? One folder for each kind, with its kernels.

Modules with kernels load numba, so the rest of the core imports them only where it counts.

A row's *foes* are its neighbors of other classes. Neighbors with equal values form *blocks*, those
within a radius *balls*, and those that are at least as good under an order *cones*.
"""
