"""What a bisection needs inside PyTorch's process. The search itself is in `tv-check`."""
