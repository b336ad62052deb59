"""`seg train`, `seg embed`, `seg teach` and `seg label`."""

from __future__ import annotations

import inspect
from argparse import SUPPRESS, BooleanOptionalAction
from pathlib import Path

from seg.cli.options import Files, known_encoding, make_parser, positive
from seg.formats.corpus import FORMATS, corpus_files, read_corpus
from seg.formats.entities import read_entities
from seg.support.extras import needing
from seg.support.outputs import check_outputs


def train(arguments: list[str]) -> None:
    parser = make_parser("train", "Train a model on segmented text.", argument_default=SUPPRESS)
    add = parser.add_argument
    add("corpus", nargs="+", action=Files, metavar="CORPUS", help="files, or folders of them")
    add("-o", "--output", required=True, metavar="MODEL")
    add(
        "--from", dest="base", metavar="BASE", help="adapt a standard (default, pku, ud) or a model"
    )
    add("--entities", action="store_true", help="learn entities, from JSON Lines or BIO columns")
    add("--dev", metavar="CORPUS", help="picks the best epoch (default: a twentieth, held out)")
    add("--format", choices=FORMATS, help="default: as most lines are")
    add("--preset", choices=["default", "classic"], help="the network's shape")
    add("--hidden", type=positive, help="units in each direction (32)")
    add("--layers", type=positive, help="stacked BiLSTMs (1)")
    add("--dropout", type=float)
    add("--crf", action=BooleanOptionalAction, help="a CRF (the default), or softmax")
    add("--softmax", dest="crf", action="store_false", help="the same as --no-crf")
    add("--bigrams", action=BooleanOptionalAction, help="bigram embeddings (on)")
    add("--features", action=BooleanOptionalAction, help="dictionary features (on)")
    add("--embeddings", metavar="FILE", help="word2vec or fastText vectors to start from")
    add("--dict", dest="dictionary", metavar="FILE", help="more words for the features")
    add("--dict-encoding", dest="dictionary_encoding", type=known_encoding, help="default: utf-8")
    add("--epochs", type=positive, help="default: by the corpus's size")
    add("--learning-rate", type=float)
    add("--device", help="cpu (the default), cuda or mps")
    add("--seed", type=int)
    add("--resume", action="store_true", help="go on from MODEL.checkpoint")
    add("--allow-worse", action="store_true", help="write a model that scores below its base")
    add("--plot", metavar="IMAGE", help="draw loss and F1 for each epoch")
    add("-q", "--quiet", dest="progress", action="store_false")
    options = vars(parser.parse_intermixed_args(arguments))
    import seg.train

    if not options.pop("entities", False):
        seg.train.train(**options)
    elif others := options.keys() - inspect.signature(seg.train.train_entities).parameters.keys():
        parser.error(f"--entities cannot go with the options for {', '.join(sorted(others))}")
    else:
        seg.train.train_entities(**options)


def embed(arguments: list[str]) -> None:
    description = "Train character and bigram vectors on plain text, for seg train --embeddings."
    parser = make_parser("embed", description, argument_default=SUPPRESS)
    add = parser.add_argument
    add("text", metavar="TEXT")
    add("-o", "--output", default="vectors.txt", help="binary if it ends in .bin (vectors.txt)")
    add("--algorithm", choices=["word2vec", "fasttext"], type=str.lower, help="default: word2vec")
    add("--size", type=positive, help="dimensions (64)")
    add("--epochs", type=positive, help="default: 5")
    add("--min-count", type=positive, help="default: 3")
    add("--seed", type=int)
    options = vars(parser.parse_args(arguments))
    import seg.train

    seg.train.embed(**options)


def teach(arguments: list[str]) -> None:
    description = "Fine-tune a BERT teacher, downloading the base model. Run it again to resume."
    parser = make_parser("teach", description)
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="word/tag text in the PKU standard")
    add("--ud", metavar="CORPUS", help="text in the UD standard, for a second head")
    add("--entities", metavar="CORPUS", help="text with its entities, for a third")
    add("-o", "--output", required=True, type=Path, metavar="TEACHER")
    add("--base-model", help="a name on Hugging Face, or a folder")
    add("--layers", type=positive, default=12)
    add("--device", default="cpu")
    options = parser.parse_args(arguments)
    with needing("teacher"):
        from seg.train.recipe.corpora import word_list
        from seg.train.teacher.fit import fit_teacher
        from seg.train.teacher.lessons import TAGS, entity_lessons, word_lessons
        from seg.train.teacher.network import BASE_MODEL

    output, encoding = options.output, options.encoding
    paths = filter(None, [options.corpus, options.ud, options.entities])
    beside = [output.with_suffix(ending) for ending in (".checkpoint", ".onnx")]
    check_outputs([output, *beside], [file for path in paths for file in corpus_files(path)])
    lessons = word_lessons(read_corpus(options.corpus, encoding=encoding), "pku")
    if not any(TAGS in lesson.labels for lesson in lessons):
        raise ValueError("the teacher learns tags too, so its corpus must be word/tag text")
    if options.ud:
        lessons += word_lessons(read_corpus(options.ud, encoding=encoding), "ud")
    if options.entities:
        lessons += entity_lessons(read_entities(options.entities, encoding))
    shape = {"base_model": options.base_model or BASE_MODEL, "layers": options.layers}
    fit_teacher(lessons, word_list(), output, device=options.device, **shape)


def label(arguments: list[str]) -> None:
    description = "Segment and tag plain text with a teacher. Run it again to resume."
    parser = make_parser("label", description)
    parser.add_argument("texts", nargs="+", action=Files, metavar="TEXT")
    parser.add_argument("--teacher", required=True, type=Path, help="made by seg teach")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_intermixed_args(arguments)
    with needing("teacher"):
        from seg.train.recipe.standards import derive_default
        from seg.train.teacher.label import label_files

    texts, output = list(map(Path, options.texts)), options.output
    label_files(options.teacher, texts, output, encoding=options.encoding, device=options.device)
    derive_default(output)
