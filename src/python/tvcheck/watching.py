"""`with tvcheck.validate() as run:`, and its typed results."""
