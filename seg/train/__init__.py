"""Train models and vectors. Only this package imports torch, pytorch-crf and gensim."""

from seg.support.extras import needing

with needing("train"):
    from seg.train.embeddings import embed
    from seg.train.trainer import train
    from seg.train.validation import WorseModel

__all__ = ["WorseModel", "embed", "train"]
