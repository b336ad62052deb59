"""Train models and vectors. Only this package imports torch, pytorch-crf and gensim."""

from seg.support.extras import needing

with needing("train"):
    from seg.train.embeddings import embed
    from seg.train.entities import train_entities
    from seg.train.jobs import WorseModel
    from seg.train.trainer import train

__all__ = ["WorseModel", "embed", "train", "train_entities"]
