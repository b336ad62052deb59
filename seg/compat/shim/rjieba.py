"""With this folder on the import path, `import rjieba` gives seg: in child processes too."""

import sys

import seg.compat.rjieba

seg.install_as_jieba()
sys.modules[__name__] = seg.compat.rjieba
