"""Characters, folding, graphemes and units: text as the other stages see it."""
