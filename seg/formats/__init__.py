"""The files that seg reads and writes: word tables, corpora and the container for arrays."""
