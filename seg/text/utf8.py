"""Between UTF-8 and code points, without making a Python string."""

import numpy as np

from seg.native.kernel import kernel
from seg.native.struct import Bytes, Int32s, Int64s, Struct
from seg.text.characters import SEPARATOR


class _Decoding(Struct):
    data: Bytes
    byte_ends: Int64s
    codes: Int32s
    offsets: Int64s
    ends: Int64s


@kernel
def _decode(decoding: _Decoding, margin: int) -> int:
    data, codes, offsets = decoding.data, decoding.codes, decoding.offsets
    count = at = 0
    for text in range(len(decoding.ends)):
        while at < decoding.byte_ends[text]:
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
        decoding.ends[text] = count
        for _ in range(margin):
            codes[count], offsets[count] = SEPARATOR, at
            count += 1
    return count


def decode_texts(data: Bytes, byte_ends: Int64s, margin: int) -> tuple[Int32s, Int64s, Int64s]:
    """Take valid UTF-8. Return codes with `margin` separators after each text, the texts' ends
    among them, and each code's byte offset.
    """
    size = len(data) + margin * len(byte_ends)
    decoding = _Decoding(
        data=data, byte_ends=byte_ends, codes=np.empty(size, np.int32),
        offsets=np.empty(size, np.int64), ends=np.empty_like(byte_ends),
    )  # fmt: skip
    count = _decode(decoding, margin)
    return decoding.codes[:count], decoding.ends, decoding.offsets[:count]


class _Encoding(Struct):
    codes: Int32s
    starts: Int64s
    ends: Int64s
    data: Bytes
    byte_ends: Int64s


@kernel
def _encode(encoding: _Encoding) -> int:
    data, at = encoding.data, 0
    for word in range(len(encoding.starts)):
        for position in range(encoding.starts[word], encoding.ends[word]):
            code = encoding.codes[position]
            following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            data[at] = (0xFF80 >> following if following else 0) | code >> 6 * following
            for place in range(1, following + 1):
                data[at + place] = 0x80 | code >> 6 * (following - place) & 0x3F
            at += 1 + following
        encoding.byte_ends[word] = at
    return at


def encode_spans(codes: Int32s, starts: Int64s, ends: Int64s) -> tuple[Bytes, Int64s]:
    """Return the spans' UTF-8, end to end, and where each ends."""
    data, byte_ends = np.empty(4 * int((ends - starts).sum()), np.uint8), np.empty_like(ends)
    size = _encode(_Encoding(codes=codes, starts=starts, ends=ends, data=data, byte_ends=byte_ends))
    return data[:size].copy(), byte_ends
