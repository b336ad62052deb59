"""jieba's name for its statistical model. In seg that is the network, which `cut` always uses."""

from seg.tokenizer import dt

cut = dt.cut
add_force_split = dt.del_word
