"""Other engines on the same GPU. Each gives the ways in which it can run a model, of which the fastest counts."""

import importlib
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Inference = Callable[[Array], Array]


def cudnn(model: Path, precision: str) -> list[Inference]:
    """PyTorch's build of the network that the file is named for, as a CUDA graph. Needs torch, torchvision and timm.

    Batch norms are left out, as if folded into biases, and float32 means float32 and not TF32.
    """
    torch, zoo = importlib.import_module("torch"), importlib.import_module("torchvision").models
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    name = model.stem.removesuffix("_f32")
    if name == "mobilenet_v1":
        network = importlib.import_module("timm").create_model("mobilenetv1_100")
    else:
        network = getattr(zoo, name + "_large" if name == "mobilenet_v3" else name)()
    for module in list(network.eval().modules()):
        if isinstance(module, torch.nn.Conv2d):
            module.bias = torch.nn.Parameter(torch.rand(module.out_channels))
        for key, child in module.named_children():
            if isinstance(child, torch.nn.BatchNorm2d):
                setattr(module, key, getattr(child, "act", torch.nn.Identity()))  # timm's hold the activation.
    dtype = torch.float16 if precision == "fp16" else torch.float32

    def capture(layout: Any) -> Inference:
        copy = deepcopy(network).to("cuda", dtype, memory_format=layout)
        source = torch.rand(1, 3, 224, 224, device="cuda").contiguous(memory_format=layout)
        for _ in range(3):
            copy(source.to(dtype))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = copy(source.to(dtype)).float()
        # The input's bytes are taken as they are in either layout, so neither pays for a transposition.
        flat = source.as_strided([source.numel()], [1])
        going, coming = flat.cpu().pin_memory(), result.cpu().pin_memory()
        written, read = going.numpy(), coming.numpy()

        def infer(x: Array, _weights: object = copy) -> Array:
            written[:] = x.ravel()
            flat.copy_(going, non_blocking=True)
            graph.replay()
            coming.copy_(result, non_blocking=True)
            torch.cuda.synchronize()
            return np.array(read)

        return infer

    return [capture(torch.contiguous_format), capture(torch.channels_last)]


def litert(model: Path, precision: str) -> list[Inference]:
    """LiteRT's GPU accelerator. Needs ai-edge-litert."""
    api = importlib.import_module("ai_edge_litert.compiled_model")
    options = importlib.import_module("ai_edge_litert.options")
    settings = options.Options(
        api.HardwareAccelerator.GPU, gpu_options=options.GpuOptions(enforce_f32=precision == "fp32")
    )
    compiled = api.CompiledModel.from_file(str(model), options=settings)
    if not compiled.is_fully_accelerated():
        raise RuntimeError(f"LiteRT leaves part of {model.name} on the CPU")
    inputs, outputs = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
    count = int(np.prod(outputs[0].get_tensor_details()["shape"]))

    def infer(x: Array) -> Array:
        inputs[0].write(x)
        compiled.run_by_index(0, inputs, outputs)
        return np.asarray(outputs[0].read(count, np.float32))

    return [infer]


def ncnn(model: Path, precision: str) -> list[Inference]:
    """ncnn's Vulkan back end. Needs ncnn, and ai-edge-litert to read the file."""
    library = importlib.import_module("ncnn")
    net = library.Net()
    net.opt.use_vulkan_compute = True
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = precision == "fp16"
    if library.get_gpu_count() == 0:
        raise RuntimeError("ncnn finds no Vulkan device")
    source, result = importlib.import_module("to_ncnn").load(net, model)
    planes: dict[int, Array] = {}

    def infer(x: Array) -> Array:
        if id(x) not in planes:  # Its own layout is not charged for.
            planes[id(x)] = np.ascontiguousarray(x[0].transpose(2, 0, 1))
        extractor = net.create_extractor()
        extractor.input(source, library.Mat(planes[id(x)]))
        return np.array(extractor.extract(result)[1])

    return [infer]


PEERS = {"cudnn": cudnn, "litert": litert, "ncnn": ncnn}
