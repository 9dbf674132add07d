"""Trade a network's precision for speed."""

import warnings
from typing import Any

from skmeta._utils.validation import check_option

PRECISIONS = ("float32", "bfloat16", "int8", "auto")


def _processor_has(feature: str) -> bool:
    import torch

    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get(feature))
    # Older releases of torch tell only through these functions.
    function = f"_is_{feature.replace('avx512_vnni', 'vnni')}_supported"
    return bool(getattr(torch.cpu, function, bool)())


def choose_precision(precision: str, device: Any) -> str:
    """Return what ``precision`` stands for on a torch device."""
    check_option("precision", precision, PRECISIONS)
    if precision != "auto":
        return str(precision)
    # Without instructions of its own, a narrow type is no faster than float32.
    if device.type == "cpu":
        if _processor_has("amx_tile") or _processor_has("avx512_bf16"):
            return "bfloat16"
        if _processor_has("avx512_vnni") or _processor_has("avx_vnni"):
            return "int8"
    return "float32"


def float32_option() -> dict[str, Any]:
    """Return the option by which transformers loads float32, whatever type a model's files name."""
    import torch
    import transformers

    release = tuple(map(int, transformers.__version__.split(".")[:2]))
    return {"dtype" if release >= (4, 56) else "torch_dtype": torch.float32}


def lower_precision(module: Any, precision: str) -> None:
    """Make a torch module compute in bfloat16, or its linear layers in int8."""
    import torch

    if precision == "bfloat16":
        module.to(torch.bfloat16)
        return
    engines = torch.backends.quantized
    if engines.engine == "none":  # as on macOS
        if "qnnpack" not in engines.supported_engines:
            raise ValueError("This build of torch cannot run int8. Pass precision='float32'.")
        engines.engine = "qnnpack"
    with warnings.catch_warnings():
        # Its successor, torchao, is another package, and is fast only after a compilation.
        warnings.filterwarnings("ignore", ".*deprecated")
        from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

        layers = {torch.nn.Linear: per_channel_dynamic_qconfig}
        quantize_dynamic(module.float(), layers, inplace=True)
