"""The teacher: a large model whose labels train the small one."""
