"""Python's operators, for tensors and variables alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

# The operators are written with tensors, whose class derives from the one here. So they are
# reached through the package, at the time of the call.
import tfcore

if TYPE_CHECKING:
    import tfcore._indexing
    import tfcore._operators
    from tfcore._dtypes import DType
    from tfcore._shape import TensorShape
    from tfcore._tensor import Tensor


class Reference:
    """A hashable handle on a tensor or a variable."""

    __slots__ = ("_target",)

    def __init__(self, target: Any) -> None:
        self._target = target

    def deref(self) -> Any:
        return self._target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self._target is other._target

    def __hash__(self) -> int:
        return id(self._target)

    def __repr__(self) -> str:
        return f"<Reference wrapping {self._target!r}>"


class Operand:
    """Something that is, or reads as, a tensor.

    These methods are the general form. For eager tensors, C++ handles the common cases itself.
    """

    __slots__ = ()
    # Makes `array + tensor` come here, instead of NumPy's converting the tensor.
    __array_priority__ = 100

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    @property
    def shape(self) -> TensorShape:
        raise NotImplementedError

    def get_shape(self) -> TensorShape:
        return self.shape

    def ref(self) -> Reference:
        """A stand-in that compares by identity, for use in sets and as a dict's key."""
        return Reference(self)

    experimental_ref = ref

    def _as_tensor(self) -> Tensor:
        raise NotImplementedError

    def _as_graph_element(self) -> Tensor:
        """What a session fetches or feeds for this. It adds nothing to a graph."""
        return self._as_tensor()

    def __add__(self, other: Any) -> Tensor:
        return tfcore._operators.add(self, other)

    def __radd__(self, other: Any) -> Tensor:
        return tfcore._operators.add(other, self)

    def __sub__(self, other: Any) -> Tensor:
        return tfcore._operators.subtract(self, other)

    def __rsub__(self, other: Any) -> Tensor:
        return tfcore._operators.subtract(other, self)

    def __mul__(self, other: Any) -> Tensor:
        return tfcore._operators.multiply(self, other)

    def __rmul__(self, other: Any) -> Tensor:
        return tfcore._operators.multiply(other, self)

    def __truediv__(self, other: Any) -> Tensor:
        return tfcore._operators.divide(self, other)

    def __rtruediv__(self, other: Any) -> Tensor:
        return tfcore._operators.divide(other, self)

    def __floordiv__(self, other: Any) -> Tensor:
        return tfcore._operators.floor_divide(self, other)

    def __rfloordiv__(self, other: Any) -> Tensor:
        return tfcore._operators.floor_divide(other, self)

    def __mod__(self, other: Any) -> Tensor:
        return tfcore._operators.modulo(self, other)

    def __rmod__(self, other: Any) -> Tensor:
        return tfcore._operators.modulo(other, self)

    def __pow__(self, other: Any) -> Tensor:
        return tfcore._operators.power(self, other)

    def __rpow__(self, other: Any) -> Tensor:
        return tfcore._operators.power(other, self)

    def __matmul__(self, other: Any) -> Tensor:
        return tfcore._operators.matmul(self, other)

    def __rmatmul__(self, other: Any) -> Tensor:
        return tfcore._operators.matmul(other, self)

    def __and__(self, other: Any) -> Tensor:
        return tfcore._operators.and_(self, other)

    def __rand__(self, other: Any) -> Tensor:
        return tfcore._operators.and_(other, self)

    def __or__(self, other: Any) -> Tensor:
        return tfcore._operators.or_(self, other)

    def __ror__(self, other: Any) -> Tensor:
        return tfcore._operators.or_(other, self)

    def __xor__(self, other: Any) -> Tensor:
        return tfcore._operators.xor(self, other)

    def __rxor__(self, other: Any) -> Tensor:
        return tfcore._operators.xor(other, self)

    def __lt__(self, other: Any) -> Tensor:
        return tfcore._operators.compare("Less", self, other)

    def __le__(self, other: Any) -> Tensor:
        return tfcore._operators.compare("LessEqual", self, other)

    def __gt__(self, other: Any) -> Tensor:
        return tfcore._operators.compare("Greater", self, other)

    def __ge__(self, other: Any) -> Tensor:
        return tfcore._operators.compare("GreaterEqual", self, other)

    def __eq__(self, other: object) -> Any:
        return other is not None and tfcore._operators.equality("Equal", self, other)

    def __ne__(self, other: object) -> Any:
        return other is None or tfcore._operators.equality("NotEqual", self, other)

    def __neg__(self) -> Tensor:
        return tfcore._operators.negative(self)

    def __abs__(self) -> Tensor:
        return tfcore._operators.absolute(self)

    def __invert__(self) -> Tensor:
        return tfcore._operators.invert(self)

    def __getitem__(self, key: Any) -> Tensor:
        return tfcore._indexing.index(self._as_tensor(), key)
