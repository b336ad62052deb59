"""Cut a text file on Spark, with a user dictionary. seg must be installed on every worker.

python examples/spark.py input.txt output.parquet --user-dict dicts/products.txt
"""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

import seg
import seg.arrow


def with_words(frame: DataFrame, column: str, tokenizer: seg.Tokenizer) -> DataFrame:
    """Add a `words` column. The tokenizer travels with its user words, and without the model."""
    shared = frame.sparkSession.sparkContext.broadcast(tokenizer)

    def cut_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            # Spark already runs a task on each core.
            words = seg.arrow.cut(batch.column(column), workers=1, tokenizer=shared.value)
            yield batch.append_column("words", words)

    schema = StructType([*frame.schema, StructField("words", ArrayType(StringType()))])
    return frame.mapInArrow(cut_batches, schema)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--user-dict")
    options = parser.parse_args()
    tokenizer = seg.Tokenizer()
    if options.user_dict:
        tokenizer.load_userdict(options.user_dict)  # read once, on the driver
    spark = SparkSession.builder.appName("seg").getOrCreate()
    with_words(spark.read.text(options.input), "value", tokenizer).write.parquet(options.output)
    spark.stop()


if __name__ == "__main__":
    main()
