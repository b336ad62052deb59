"""How seg's numba kernels are declared, compiled, cached and called."""
