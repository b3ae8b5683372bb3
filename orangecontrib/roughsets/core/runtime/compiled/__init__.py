"""What kernels are built with. Importing its modules loads numba."""
