"""The workloads, and how each library computes them, for the CPU and GPU benchmarks alike."""
