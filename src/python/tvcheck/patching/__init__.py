"""Attaches the hooks of one table to PyTorch, and knows which of them work."""
