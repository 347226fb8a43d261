import io
import struct
import wave

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops


def noise(*shape):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


# Every radix, mixtures of them, and large primes with and without a small factor.
@pytest.mark.parametrize("length", [*range(1, 18), 61, 67, 134, 360, 1001, 2048, 10007])
def test_transforms_of_any_length(length):
    x = noise(2, length)
    assert_allclose(raw_ops.FFT(input=x).numpy(), np.fft.fft(x), atol=1e-11)
    assert_allclose(raw_ops.IFFT(input=x).numpy(), np.fft.ifft(x), atol=1e-13)
    spectrum = raw_ops.RFFT(input=x.real, fft_length=[length], Tcomplex=np.complex128)
    assert_allclose(spectrum.numpy(), np.fft.rfft(x.real), atol=1e-11)
    signal = raw_ops.IRFFT(input=x, fft_length=[length], Treal=np.float64)
    assert_allclose(signal.numpy(), np.fft.irfft(x, length), atol=1e-13)


@pytest.mark.parametrize("lengths", [[4, 5], [3, 4, 6]])
def test_transforms_over_several_axes(lengths):
    x = noise(2, 3, 5, 7).astype(np.complex64)
    axes = range(-len(lengths), 0)

    def check(name, expected, **arguments):
        result = getattr(raw_ops, f"{name}{len(lengths)}D")(**arguments).numpy()
        assert result.real.dtype == np.float32
        assert_allclose(result, expected, atol=1e-5)

    check("FFT", np.fft.fftn(x, axes=axes), input=x)
    check("IFFT", np.fft.ifftn(x, axes=axes), input=x)
    check("RFFT", np.fft.rfftn(x.real, lengths, axes), input=x.real, fft_length=lengths)
    check("IRFFT", np.fft.irfftn(x, lengths, axes), input=x, fft_length=lengths)


def test_empty_and_bad_transforms():
    assert raw_ops.FFT(input=noise(3, 0)).shape == (3, 0)
    assert_array_equal(raw_ops.RFFT(input=np.float32([]), fft_length=[4]).numpy(), [0, 0, 0])
    with pytest.raises(errors.InvalidArgumentError, match="at least 8 elements"):
        raw_ops.RFFT(input=np.float32([1, 2]), fft_length=[8])
    with pytest.raises(errors.InvalidArgumentError, match="must not be negative"):
        raw_ops.RFFT(input=np.float32([1, 2]), fft_length=[-1])


SAMPLES = np.int16([[0, 1], [-32768, 32767], [100, -200]])


def wav_file(width=2):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((2, width, 8000, 0, "NONE", ""))
        writer.writeframes(SAMPLES.tobytes())
    return file.getvalue()


def test_wav_round_trip():
    audio, rate = raw_ops.DecodeWav(contents=wav_file())
    assert_array_equal(audio.numpy(), SAMPLES / 32768)
    assert raw_ops.EncodeWav(audio=audio, sample_rate=rate).numpy() == wav_file()


def test_encode_wav_clips():
    contents = raw_ops.EncodeWav(audio=np.float32([[2], [-np.inf], [np.nan]]), sample_rate=1)
    assert struct.unpack("<3h", contents.numpy()[44:]) == (32767, -32768, 0)


def test_decode_wav_pads_crops_and_skips_other_chunks():
    file = wav_file()
    file = file[:36] + b"LIST\x03\0\0\0abc\0" + file[36:]
    audio, _ = raw_ops.DecodeWav(contents=file, desired_channels=3, desired_samples=4)
    assert_array_equal(audio.numpy() * 32768, [*SAMPLES[:, [0, 1, 1]], [0, 0, 0]])
    audio, _ = raw_ops.DecodeWav(contents=file, desired_channels=1, desired_samples=2)
    assert_array_equal(audio.numpy() * 32768, SAMPLES[:2, :1])


def test_decode_wav_refuses_other_files():
    with pytest.raises(errors.InvalidArgumentError, match="8-bit samples"):
        raw_ops.DecodeWav(contents=wav_file(width=1))
    for size in range(len(wav_file())):
        with pytest.raises(errors.InvalidArgumentError, match="WAV file"):
            raw_ops.DecodeWav(contents=wav_file()[:size])


@pytest.mark.parametrize(("size", "padded", "power"), [(2, 2, 1), (25, 32, 1), (64, 64, 2)])
def test_spectrogram(size, padded, power):
    audio = noise(200, 2).real.astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(audio.T, size, 1)[:, ::30]
    expected = abs(np.fft.rfft(frames * np.hanning(size + 1)[:-1], padded)) ** power
    attrs = {"window_size": size, "stride": 30, "magnitude_squared": power == 2}
    assert_allclose(raw_ops.AudioSpectrogram(input=audio, **attrs).numpy(), expected, 1e-5, 1e-6)
    assert raw_ops.AudioSpectrogram(input=audio[:1], **attrs).shape == (2, 0, padded // 2 + 1)


# The second upper limit lies beyond the highest frequency.
@pytest.mark.parametrize("upper", [4000.0, 8200.0])
def test_mfcc(upper):
    power = abs(noise(1, 3, 257)).astype(np.float32)
    mels = np.log1p(np.linspace(0, 8000, 257) / 700)
    corners = np.linspace(np.log1p(20 / 700), np.log1p(upper / 700), 42)
    filters = np.array([np.interp(mels, corners[i : i + 3], [0, 1, 0]) for i in range(40)])
    filters[:, :2] = 0  # the bins up to the one nearest the lower limit are left out
    dct = np.sqrt(2 / 40) * np.cos(np.outer(np.arange(40) + 0.5, range(13)) * np.pi / 40)
    result = raw_ops.Mfcc(spectrogram=power, sample_rate=16000, upper_frequency_limit=upper)
    assert_allclose(result.numpy(), np.log(np.sqrt(power) @ filters.T) @ dct, atol=1e-5)
    with pytest.raises(errors.InvalidArgumentError, match="dct_coefficient_count"):
        raw_ops.Mfcc(spectrogram=power, sample_rate=16000, dct_coefficient_count=41)
