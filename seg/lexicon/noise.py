"""Show training a lexicon that is less than perfect."""

from seg.lexicon.trie import STRENGTH
from seg.native.struct import Bytes, Struct
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

CERTAINLY = 1 << 24


class Noise(Struct):
    strengths: Bytes  # by slot, in place of the lexicon's; or empty
    hiding: int  # how often a match is hidden, out of CERTAINLY
    seed: int


@stage(updates="matches")
def blur_matches(piece: Piece, noise: Noise) -> None:
    matches, seed = piece.matches, noise.seed
    for index in range(matches.first_user if len(noise.strengths) else 0):
        strength = noise.strengths[matches.slots[index]]
        matches.values[index] = matches.values[index] & ~STRENGTH | strength
    for index in range(matches.count):
        seed = seed * 6364136223846793005 + 1442695040888963407  # Knuth's generator
        matches.values[index] &= ~(STRENGTH * (seed >> 40 & (CERTAINLY - 1) < noise.hiding))
    noise.seed = seed
