"""Every figure in the docs, beside jieba and rjieba. Run `python -m benchmarks --help`."""
