"""Differentiation: tapes, forward mode, gradients in graphs, and the rules for functions."""
