"""Has a dump checked by `tv-check`, and tells the user as the settings ask."""
