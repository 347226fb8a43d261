"""The usual tags of MetaGraphs."""

from tfcore.saved_model import GPU as GPU, SERVING as SERVING, TPU as TPU, TRAINING as TRAINING
