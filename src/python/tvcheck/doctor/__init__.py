"""What `tv-check doctor` runs in the user's Python: small compiles with faults planted in them."""
