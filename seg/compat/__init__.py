"""Standing in for jieba and its ports."""
