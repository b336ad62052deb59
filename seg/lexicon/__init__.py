"""Dictionary files, the trie, matching and the 16 dictionary features."""
