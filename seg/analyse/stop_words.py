"""Words that say little about a text's subject."""

_ENGLISH = """
a i about after all also am an and any are as at be because been before but by can could did do does
for from had has have he her him his how if in into is it its just may me more my no not of on one
only or other our out she should so some such than that the their them then there these they this
those to too up us very was we were what when where which while who why will with would you your
"""
_CHINESE = """
我们 你们 他们 她们 它们 咱们 自己 大家 别人 人家 这个 那个 这些 那些 这样 那样 这种 那种 这里
那里 这么 那么 这儿 那儿 什么 怎么 怎样 怎么样 为什么 哪里 哪个 哪些 如何 多少 其中 其他 其它
其余 一个 一些 一种 一样 一下 一点 一切 有些 有的 所有 任何 各种 每个 某些 因为 所以 因此 因而
于是 但是 可是 不过 然而 虽然 尽管 即使 如果 假如 要是 只要 只有 除非 无论 不管 而且 并且 以及
或者 还是 不但 不仅 甚至 然后 接着 此外 另外 同时 从而 以便 否则 对于 关于 由于 为了 根据 按照
通过 随着 除了 作为 至于 已经 曾经 正在 将要 刚刚 一直 总是 还有 就是 也是 都是 不是 只是 没有
不会 不能 不要 可以 能够 可能 应该 必须 非常 十分 比较 特别 更加 有点 几乎 其实 当然 真的 也许
大概 之一 之后 之前 之间 之中 以后 以前 以上 以下 以来 时候 的话 来说 而已 似的 等等 起来 出来
下来 进行 我們 你們 他們 她們 它們 咱們 別人 這個 那個 這些 這樣 那樣 這種 那種 這裡 那裡 這麼
那麼 什麼 怎麼 怎樣 為什麼 哪裡 哪個 其餘 一個 一種 一樣 一點 各種 每個 因為 於是 不過 雖然 儘管
無論 並且 還是 不僅 然後 接著 同時 從而 否則 對於 關於 由於 為了 根據 通過 隨著 作為 至於 已經
曾經 將要 剛剛 總是 還有 沒有 不會 能夠 應該 必須 比較 特別 有點 幾乎 其實 當然 也許 之後 之間
以後 以來 時候 的話 來說 起來 出來 下來 進行
"""
# 不 and 没 are not here, since dropping them turns a sentence's meaning round.
_CHARACTERS = """
的 地 得 了 着 过 之 所 是 在 有 和 与 及 或 而 但 且 并 也 都 就 又 还 才 再 很 更 最 太 已 将
把 被 给 让 对 向 从 于 以 为 由 因 比 跟 同 到 我 你 您 他 她 它 这 那 其 此 该 各 每 某 谁 哪
个 些 等 们 啊 呀 吧 吗 呢 啦 哦 嘛 么 著 過 與 並 還 將 給 讓 對 從 於 為 這 該 誰 個 們 嗎 麼
"""

STOP_WORDS = frozenset(f"{_ENGLISH} {_CHINESE} {_CHARACTERS}".split())
