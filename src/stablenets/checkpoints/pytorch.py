"""PyTorch's files, read without running any code that they hold, and its tensors and modules."""

import pickle
import re
import tarfile
import warnings
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from stablenets.checkpoints.tensors import CHUNK_VALUES, Tensor, numpy_type

LEAST_VERSION = (2, 10)  # before it, `weights_only=True` could run code: GHSA-63cw-57p8-fm3p
MOST_STAND_INS = 500

_RESAVE = "If you trust it, load it with {} and save its state dict with torch.save's defaults"
_UNSAFE_LOAD = "torch.load(path, weights_only=False)"


class StandIn:
    """Takes the place of a class or function that a file names. It only keeps what it is given."""

    instead: Callable[[], Any] | None = None  # makes what the file goes on to fill or to call
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any) -> Any:
        if cls.instead:
            return cls.instead()
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state


# By the loader's word for what it was to do with a stand-in. An OrderedDict takes attributes too.
_INSTEAD: dict[str, Any] = {
    "SETITEM": OrderedDict,
    "append": list,
    "extend": list,
    "call": lambda: StandIn,
}


def _torch(path: Path) -> Any:
    wanted = "torch>={}.{}".format(*LEAST_VERSION)
    try:
        import torch
    except ImportError:
        raise ImportError(
            f"{path} is a PyTorch file, and reading it needs PyTorch: pip install '{wanted}'"
        ) from None
    if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < LEAST_VERSION:
        raise ImportError(
            f"{path} is not read, because PyTorch {torch.__version__} could run code that it "
            f"holds (GHSA-63cw-57p8-fm3p): pip install '{wanted}'"
        )
    return torch


def _add_stand_in(refusal: str, stand_ins: dict[str, type[StandIn]]) -> bool:
    """Provide what PyTorch's restricted loader says that it lacks, if a stand-in can."""
    if (named := re.search(r"GLOBAL (\S+) was not", refusal)) and named[1] not in stand_ins:
        stand_ins[named[1]] = type(f"StandIn{len(stand_ins)}", (StandIn,), {})
        return True
    if used := re.search(rf"\b({'|'.join(_INSTEAD)}).*\.StandIn(\d+)", refusal):
        stand_in = list(stand_ins.values())[int(used[2])]
        if not stand_in.instead:
            stand_in.instead = _INSTEAD[used[1]]
            return True
    return False


def _cause(path: Path, error: Exception) -> str:
    text = str(error)
    if "TorchScript" in text:
        return f"it is TorchScript, which holds code. {_RESAVE.format('torch.jit.load(path)')}"
    if "legacy .tar" in text:
        cause = "it has the tar format of PyTorch 0.1, which cannot be loaded safely"
    elif named := re.search(r"GLOBAL (\S+)", text):
        cause = f"loading it would run {named[1]}"
    elif "Unsupported operand 149" in text:  # the frames of protocols 4 and 5
        cause = "it uses pickle protocol 4 or 5, which PyTorch cannot load safely"
    elif re.search("Trying to call|Can only|persistent_load", text):
        cause = "it holds Python objects that cannot be loaded without running their code"
    elif tarfile.is_tarfile(path) and path.stat().st_size:
        return "it is an archive of other files. Unpack it, and name the checkpoint inside"
    else:
        return "it is cut short, or was not written by torch.save"
    return f"{cause}. {_RESAVE.format(_UNSAFE_LOAD)}"


def load_pytorch(path: Path) -> Any:
    """What `torch.save` was given, with a `StandIn` for each object that is not plain data."""
    torch = _torch(path)
    stand_ins: dict[str, type[StandIn]] = {}
    while True:
        # The loader names built-in types without their module.
        allowed = [(one, n if "." in n else f"builtins.{n}") for n, one in stand_ins.items()]
        try:
            with (
                torch.serialization.safe_globals([StandIn, *allowed]),
                warnings.catch_warnings(action="ignore"),
            ):
                return torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
        except (PermissionError, MemoryError):
            raise
        except Exception as error:  # foreign bytes can make the unpickler raise anything
            refused = isinstance(error, pickle.UnpicklingError) and len(stand_ins) < MOST_STAND_INS
            if not (refused and _add_stand_in(str(error), stand_ins)):
                raise ValueError(_cause(path, error)) from error


def _chunks(tensor: Any, dtype: str) -> Iterator[NDArray[Any]]:
    import torch

    dense = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    for piece in dense.reshape(-1).split(CHUNK_VALUES):
        packed = piece.cpu().clone(memory_format=torch.contiguous_format)
        yield packed.view(torch.uint8).numpy().view(numpy_type(dtype))


def torch_tensor(name: str, tensor: Any, kind: str | None) -> Tensor:
    import torch

    if tensor.is_meta or torch.nn.parameter.is_lazy(tensor):
        raise ValueError(f"{name} has no values: it is on the meta device, or not yet initialised")
    dtype = "float32" if tensor.is_quantized else str(tensor.dtype).removeprefix("torch.")
    # A transposed view is read in the order of storage: it needs no copy, and equals its base.
    transposed = tensor.layout == torch.strided and tensor.ndim == 2
    transposed = transposed and tensor.stride(0) == 1 < tensor.stride(1)
    chunks = partial(_chunks, tensor.detach().T if transposed else tensor.detach(), dtype)
    return Tensor(name, tuple(tensor.shape), dtype, chunks, kind, transposed)


def module_state(module: Any) -> tuple[dict[str, Any], set[str]]:
    """A live module's state dict, and the names in it that are buffers."""
    import torch

    state = module.state_dict()
    for path, part in module.named_modules():
        for name, steps in getattr(part, "parametrizations", {}).items():
            # Evaluating spectral norm would advance its iteration; `effective` divides by it.
            if not any(hasattr(step, "_u") for step in steps):
                prefix = f"{path}." if path else ""
                stored = f"{prefix}parametrizations.{name}."
                with torch.no_grad():
                    value = getattr(part, name)
                state = {
                    (prefix + name if k.startswith(stored) else k): v for k, v in state.items()
                }
                state[prefix + name] = value
    return state, {name for name, _ in module.named_buffers(remove_duplicate=False)}
