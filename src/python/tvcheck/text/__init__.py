"""Writes terms in the dump language, and reads the code that PyTorch prints."""
