import io
import wave

import numpy as np

from tests.compat import case, other_values, stricter

PRECISIONS = (("float32", "complex64"), ("float64", "complex128"))


def lengths(g):
    axes = int(g.op[-2]) if g.op.endswith("D") else 1
    return [g.choice([g.int(1, 9), g.int(1, 200 if axes == 1 else 9)]) for _ in range(axes)]


@case("FFT", "FFT2D", "FFT3D", "IFFT", "IFFT2D", "IFFT3D")
def fft(g):
    return {"input": g.array([*g.shape(0, 2), *lengths(g)], PRECISIONS[g.round % 2][1], -1, 1)}


@case(
    "RFFT",
    "RFFT2D",
    "RFFT3D",
    "IRFFT",
    "IRFFT2D",
    "IRFFT3D",
    differences=[
        other_values(
            "An empty input transforms to zeros. TensorFlow leaves the result unwritten.",
            when=lambda a: a.input.size == 0,
        )
    ],
)
def real_fft(g):
    real, complex_ = PRECISIONS[g.round % 2]
    fft_length = lengths(g)
    shape = [length + g.int(0, 2) for length in fft_length]
    arguments = {"fft_length": np.array(fft_length, np.int32)}
    if g.op.startswith("R"):
        x = g.array([*g.shape(0, 2), *shape], real, -1, 1)
        return arguments | {"input": x, "Tcomplex": np.dtype(complex_)}
    shape[-1] = shape[-1] // 2 + 1
    x = g.array([*g.shape(0, 2), *shape], complex_, -1, 1)
    return arguments | {"input": x, "Treal": np.dtype(real)}


@case("DecodeWav", tolerance=0)
def decode_wav(g):
    samples = g.array([g.dim(20), g.int(1, 3)], "int16", -32768, 32767)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.shape[1], 2, g.choice([8000, 44100]), 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    contents = file.getvalue()
    if g.bool(0.15):
        contents = contents[: g.int(0, len(contents))]
    return {
        "contents": np.array(contents, object),
        "desired_channels": g.choice([-1, g.int(1, 4)]),
        "desired_samples": g.choice([-1, g.int(1, 30)]),
    }


@case(
    "EncodeWav",
    differences=[
        stricter(
            "The bytes a second must fit the header's 32 bits.",
            when=lambda a: a.sample_rate >= 2**29,
        )
    ],
)
def encode_wav(g):
    audio = g.array([g.dim(20), g.int(1, 3)], low=-1.2, high=1.2)
    return {"audio": audio, "sample_rate": g.array([], "int32", 1, 48000)}


@case("AudioSpectrogram")
def audio_spectrogram(g):
    return {
        "input": g.array([g.dim(300), g.int(1, 3)], low=-1, high=1),
        "window_size": g.int(2, 70),
        "stride": g.int(1, 80),
        "magnitude_squared": g.bool(),
    }


@case(
    "Mfcc",
    differences=[
        other_values(
            "An `upper_frequency_limit` above half the sample rate uses the bins that exist."
            " TensorFlow returns zeros.",
            when=lambda a: a.upper_frequency_limit > a.sample_rate / 2,
        )
    ],
)
def mfcc(g):
    filters = g.int(1, 40)
    return {
        "spectrogram": g.array([g.dim(2), g.dim(), g.choice([9, 129, 257])], low=0, high=50),
        "sample_rate": np.array(g.choice([16000, 22050]), np.int32),
        "lower_frequency_limit": g.choice([0.0, 20.0, 300.0]),
        "upper_frequency_limit": g.choice([4000.0, 7600.0, 8000.0]),
        "filterbank_channel_count": filters,
        "dct_coefficient_count": g.int(1, filters),
    }
