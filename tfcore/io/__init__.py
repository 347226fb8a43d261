"""Files on any filesystem, and decoding what is in them."""

from tfcore import _missing
from tfcore.io import gfile as gfile
from tfcore.io._contents import (
    matching_files as matching_files,
    read_file as read_file,
    write_file as write_file,
    write_graph as write_graph,
)
from tfcore.io._decoding import (
    decode_base64 as decode_base64,
    decode_compressed as decode_compressed,
    decode_csv as decode_csv,
    decode_raw as decode_raw,
    encode_base64 as encode_base64,
    parse_tensor as parse_tensor,
    serialize_tensor as serialize_tensor,
)
from tfcore.io._examples import (
    FixedLenFeature as FixedLenFeature,
    FixedLenSequenceFeature as FixedLenSequenceFeature,
    VarLenFeature as VarLenFeature,
    parse_example as parse_example,
    parse_sequence_example as parse_sequence_example,
    parse_single_example as parse_single_example,
    parse_single_sequence_example as parse_single_sequence_example,
)
from tfcore.io._records import (
    TFRecordOptions as TFRecordOptions,
    TFRecordWriter as TFRecordWriter,
)

__getattr__ = _missing.module_getattr(__name__)
