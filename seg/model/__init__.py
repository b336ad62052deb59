"""The stored model: its file format and checks, and the shipped model."""
