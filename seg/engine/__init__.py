"""The compiled network and decoder."""
