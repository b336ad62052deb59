"""`seg keywords` and `seg idf`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable

from seg.analyse import TFIDF, count_idf
from seg.analyse.documents import idf_text
from seg.cli.options import (
    Files,
    add_tokenizer_options,
    make_parser,
    make_tokenizer,
    positive,
    write,
    write_to,
)
from seg.cli.tables import add_table_options, as_text_cell, texts_of
from seg.posseg import POSTokenizer
from seg.support.errors import InputError


def keywords(arguments: list[str]) -> None:
    description = "List a text's keywords and key phrases, as rows of text, weight and kind."
    parser = make_parser("keywords", description)
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        action=Files,
        metavar="FILE",
        help="read as one text (default: standard input)",
    )
    add("--top", type=positive, default=20, metavar="N", help="of each kind (default: 20)")
    add("--idf", metavar="FILE", help="a table from seg idf, in place of seg's own")
    add("--stop-words", action=Files, default=[], metavar="FILE", help="more words to skip")
    add_table_options(parser)
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(arguments)
    read = [*(options.files or ["-"]), options.idf, *options.stop_words]
    extractor = TFIDF()
    extractor.tokenizer = make_tokenizer(options, read)
    extractor.postokenizer = POSTokenizer(extractor.tokenizer)
    if options.idf:
        extractor.set_idf_path(options.idf, encoding=options.dict_encoding)
    for path in options.stop_words:
        extractor.set_stop_words(path, encoding=options.dict_encoding)
    text = "\n".join(texts_of(options))
    for kind, extract in (("word", extractor.extract_tags), ("phrase", extractor.extract_phrases)):
        rows = extract(text, options.top, True)
        write("".join(f"{as_text_cell(found)}\t{weight:.4g}\t{kind}\n" for found, weight in rows))


def idf(arguments: list[str]) -> None:
    parser = make_parser("idf", "Count an IDF table from your own documents, one a line.")
    add = parser.add_argument
    add("files", nargs="*", action=Files, metavar="FILE", help="default: standard input")
    add("-o", "--output", help="default: standard output")
    add("--per-file", action="store_true", help="take each file as one document")
    add("--min-documents", type=positive, default=1, metavar="N", help="leave out rarer words")
    add_table_options(parser)
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(arguments)
    files = options.files or ["-"]
    tokenizer = make_tokenizer(options, files, options.output)
    documents: Iterable[str] = texts_of(options)
    if options.per_file:
        each = (Namespace(**vars(options) | {"files": [path]}) for path in files)
        documents = map("\n".join, map(texts_of, each))
    table = count_idf(documents, min_documents=options.min_documents, tokenizer=tokenizer)
    if not any(table.values()):
        raise InputError(f"{files[0]}: too little text; an IDF table needs documents that differ")
    write_to(options.output, idf_text(table))
