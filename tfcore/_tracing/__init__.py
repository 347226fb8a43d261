"""Tracing Python functions into graphs, and calling the results."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfcore._tracing.trace import trace_function as trace_function
else:

    def __getattr__(name: str) -> Any:
        # Loading a model needs parts of this package, but not the tracer.
        if name != "trace_function":
            raise AttributeError(name)
        from tfcore._tracing.trace import trace_function

        return trace_function
