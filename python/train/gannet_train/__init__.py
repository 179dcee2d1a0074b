"""Holds Gannet's trainer and kernels. Use them through the package `gannet`."""
