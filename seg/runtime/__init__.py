"""A tokenizer's state, the stages that make each view, and the calls that run them."""
