"""Scoring and explaining a tokenizer."""
