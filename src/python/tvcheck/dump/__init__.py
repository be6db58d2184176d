"""Turns a trace into a dump."""
