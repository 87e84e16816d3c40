"""Checks and times pten beside its peers on the CPU. docs/performance.md gives the method."""
