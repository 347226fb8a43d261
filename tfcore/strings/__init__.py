"""Functions of tensors of byte strings."""

from tfcore import _missing
from tfcore.strings._conversion import (
    as_string as as_string,
    format as format,
    to_hash_bucket as to_hash_bucket,
    to_hash_bucket_fast as to_hash_bucket_fast,
    to_hash_bucket_strong as to_hash_bucket_strong,
    to_number as to_number,
)
from tfcore.strings._text import (
    bytes_split as bytes_split,
    join as join,
    length as length,
    lower as lower,
    ngrams as ngrams,
    reduce_join as reduce_join,
    regex_full_match as regex_full_match,
    regex_replace as regex_replace,
    split as split,
    strip as strip,
    substr as substr,
    unicode_decode as unicode_decode,
    unicode_decode_with_offsets as unicode_decode_with_offsets,
    unicode_encode as unicode_encode,
    unicode_split as unicode_split,
    unicode_split_with_offsets as unicode_split_with_offsets,
    unicode_transcode as unicode_transcode,
    unsorted_segment_join as unsorted_segment_join,
    upper as upper,
)

__getattr__ = _missing.module_getattr(__name__)
