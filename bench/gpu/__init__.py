"""Checks and times pten beside PyTorch and torchvision. docs/gpu-check.md gives the method."""
