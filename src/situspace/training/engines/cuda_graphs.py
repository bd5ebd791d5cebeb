"""A CUDA graph starts all the kernels of a step at once, which spares Python's time for each."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor


class Stream:
    """Work in one stream runs in order, and beside that of other streams. On the CPU, it just runs.

    All graphs must be recorded before other threads use the GPU.
    """

    def __init__(self, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None

    def active(self) -> AbstractContextManager[object]:
        return torch.cuda.stream(self._stream) if self._stream else nullcontext()

    def recorded(self, step: Callable[..., Tensor], *inputs: Tensor) -> Callable[..., Tensor]:
        """Return a quicker `step` for inputs of these shapes. It is first run on these inputs."""
        if not self._stream:
            return step
        step(*inputs)  # which sets up what cannot be set up while recording
        graph = torch.cuda.CUDAGraph()
        # Graphs that are recorded in one stream share cuBLAS's workspace, so they must run in it.
        with torch.cuda.graph(graph, stream=self._stream):
            output = step(*inputs)

        def replay(*values: Tensor) -> Tensor:
            for place, value in zip(inputs, values, strict=True):
                place.copy_(value)
            graph.replay()
            return output.clone()

        return replay

    def to_host(self, tensor: Tensor) -> Tensor:
        if self._stream:  # Copying alone would keep a core busy for as long as it waits.
            self._stream.record_event(torch.cuda.Event(blocking=True)).synchronize()
        return tensor.cpu()
