"""Runs a compiled graph beside eager PyTorch. What it finds is a sample, never a proof."""
