"""Packs and runs the checks that need a card. See docs/gpu-check.md."""
