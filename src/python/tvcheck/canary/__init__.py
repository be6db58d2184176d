"""Measures compiled functions against eager ones, switched on by TV_CHECK_CANARY."""
