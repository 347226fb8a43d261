"""Conditionals and loops: run at once in eager mode, or added to a graph as functions."""
