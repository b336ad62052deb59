"""Train a sentiment classifier on a CSV of reviews, and report its held-out accuracy.

python examples/sentiment.py reviews.csv --by word --network bilstm
"""

from __future__ import annotations

import csv
import io
import random
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import torch
from torch import Tensor, nn

import seg

LENGTH, WIDTH, BATCH = 80, 64, 64


class Classifier(nn.Module):
    def __init__(self, network: str, words: int, classes: int) -> None:
        super().__init__()
        directions = 2 if network == "bilstm" else 1
        recurrent = nn.GRU if network == "gru" else nn.LSTM
        self.embedding = nn.Embedding(words, WIDTH, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.recurrent = recurrent(WIDTH, WIDTH, batch_first=True, bidirectional=directions == 2)
        self.dropout = nn.Dropout(0.4)
        self.output = nn.Linear(directions * WIDTH, classes)

    def forward(self, ids: Tensor) -> Tensor:
        states, _ = self.recurrent(self.dropout(self.embedding(ids)))  # (batch, length, width)
        pooled = states.masked_fill((ids == 0)[..., None], -1).amax(1)
        scores: Tensor = self.output(self.dropout(pooled))
        return scores


def read_reviews(options: Namespace) -> list[tuple[str, str]]:
    """Return (text, label) for each distinct review, so that none is both taught and tested."""
    try:
        text = options.csv.read_bytes().decode(options.encoding)
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"{options.csv}: {error}")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=options.delimiter)
    wanted = [options.text_column.lower(), options.label_column.lower()]
    for row in rows:  # title rows may stand above the header
        header = [name.strip().lower() for name in row]
        if set(wanted) <= set(header):
            break
    else:
        sys.exit(f"{options.csv}, line 1: no header names the columns {wanted}; see --help")
    reviews = {}
    for row in rows:
        if not "".join(row).strip():
            continue
        if len(row) < len(header) or "".join(row[len(header) :]).strip():
            sys.exit(f"{options.csv}, line {rows.line_num}: {len(row)} fields, not {len(header)}")
        review, label = (row[header.index(name)].strip() for name in wanted)
        if not label:
            sys.exit(f"{options.csv}, line {rows.line_num}: the label is empty")
        reviews[review] = label
    if len(reviews) < 5:
        sys.exit(f"{options.csv}: too few reviews to hold a fifth out")
    return list(reviews.items())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("--by", choices=["word", "character"], default="word")
    parser.add_argument("--network", choices=["lstm", "bilstm", "gru"], default="bilstm")
    parser.add_argument("--text-column", default="review")
    parser.add_argument("--label-column", default="label")
    parser.add_argument("--delimiter", default=",")
    parser.add_argument("--encoding", default="utf-8-sig")
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()

    reviews = read_reviews(options)
    random.Random(0).shuffle(reviews)
    torch.manual_seed(0)
    texts, labels = zip(*reviews, strict=True)
    tokens = list(seg.cut_batch(texts) if options.by == "word" else map(list, texts))
    held_out = len(reviews) // 5
    vocabulary = seg.Vocabulary(min_count=2).fit(tokens[held_out:])
    ids = torch.tensor([vocabulary.encode(review, LENGTH) for review in tokens])
    classes = sorted(set(labels))
    targets = torch.tensor([classes.index(label) for label in labels])

    model = Classifier(options.network, len(vocabulary), len(classes))
    optimizer = torch.optim.Adam(model.parameters(), 2e-3)
    for epoch in range(options.epochs):
        losses = []
        for rows in (held_out + torch.randperm(len(reviews) - held_out)).split(BATCH):
            loss = nn.functional.cross_entropy(model(ids[rows]), targets[rows])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}")
    with torch.no_grad():
        guesses = torch.cat(
            [model.eval()(batch).argmax(1) for batch in ids[:held_out].split(BATCH)]
        )
    accuracy = (guesses == targets[:held_out]).float().mean()
    print(f"held-out accuracy {accuracy:.1%} on {held_out} reviews")


if __name__ == "__main__":
    main()
