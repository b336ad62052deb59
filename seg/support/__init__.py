"""Errors, files and threads: what every layer needs."""
