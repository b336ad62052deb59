"""Decode valid UTF-8 to code points without making a Python string."""

import numpy as np

from seg.native.kernel import kernel
from seg.native.struct import Bytes, Int32s, Int64s, Struct


class _Decoding(Struct):
    data: Bytes
    codes: Int32s
    offsets: Int64s


@kernel
def _decode(decoding: _Decoding) -> int:
    data, codes, offsets = decoding.data, decoding.codes, decoding.offsets
    count = at = 0
    while at < len(data):
        offsets[count] = at
        code = data[at]
        if code < 0x80:
            at += 1
        elif 0xE0 <= code < 0xF0:  # nearly all of Chinese
            code = (code & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
            at += 3
        else:
            size = 2 if code < 0xE0 else 4
            code &= 0x7F >> size
            for following in range(at + 1, at + size):
                code = code << 6 | data[following] & 0x3F
            at += size
        codes[count] = code
        count += 1
    offsets[count] = at
    return count


def decode_utf8(data: Bytes) -> tuple[Int32s, Int64s]:
    """Return the code points, and the byte offset of each and of the end."""
    codes, offsets = np.empty(len(data), np.int32), np.empty(len(data) + 1, np.int64)
    count = _decode(_Decoding(data=data, codes=codes, offsets=offsets))
    return codes[:count], offsets[: count + 1]
