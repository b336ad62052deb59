"""The working memory of a cut, and the stages that read and write it."""
