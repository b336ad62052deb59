"""With this folder on the import path, `import jieba_fast` gives seg: in child processes too."""

import sys

import seg

seg.install_as_jieba()
sys.modules[__name__] = seg
