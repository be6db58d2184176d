"""Records what `tv-check explain`, `cover` and `diff` need, as the `compile` field of a dump."""
