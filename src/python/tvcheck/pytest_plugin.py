"""`pytest --tv-check`."""
