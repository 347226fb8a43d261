"""Graphs of objects: finding their state, writing it to a checkpoint, and restoring it."""
