"""How the shipped model, lexicon and IDF table are made."""
