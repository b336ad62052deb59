"""Train models and vectors. Only this package imports torch, pytorch-crf and gensim."""

from seg.extras import needing

with needing("train"):
    from seg.train.embeddings import embed
    from seg.train.trainer import train

__all__ = ["embed", "train"]
