"""The benchmarks that run pten beside other libraries."""
