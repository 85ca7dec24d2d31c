"""What a program that was built against TensorFlow Lite relies on: symbols, their version, and struct layouts."""

import ctypes
import re
import subprocess
import sys

import pytest

from paths import BUILD, ROOT, SHARED

INCLUDE = ROOT / "compat/include"
# As a 64-bit compiler lays out TensorFlow Lite's own headers: the size, and each field's offset.
LAYOUTS = """
TfLiteIntArray 4 size@0 data@4
TfLiteFloatArray 4 size@0 data@4
TfLiteQuantizationParams 8 scale@0 zero_point@4
TfLiteQuantization 16 type@0 params@8
TfLiteAffineQuantization 24 scale@0 zero_point@8 quantized_dimension@16
TfLiteBlockwiseQuantization 16 scale@0 zero_point@4 blocksize@8 quantized_dimension@12
TfLiteSparsity 32 traversal_order@0 block_map@8 dim_metadata@16 dim_metadata_size@24
TfLiteDimensionMetadata 24 format@0 dense_size@4 array_segments@8 array_indices@16
TfLiteTensor 112 type@0 data@8 dims@16 params@24 allocation_type@32 bytes@40 allocation@48 name@56 delegate@64
    buffer_handle@72 data_is_stale@76 is_variable@77 quantization@80 sparsity@96 dims_signature@104
TfLiteDelegate 56 data_@0 Prepare@8 CopyFromBufferHandle@16 CopyToBufferHandle@24 FreeBufferHandle@32 flags@40
    opaque_delegate_builder@48
TfLiteOpaqueDelegateBuilder 48 data@0 Prepare@8 CopyFromBufferHandle@16 CopyToBufferHandle@24 FreeBufferHandle@32
    flags@40
TfLiteDelegateParams 32 delegate@0 nodes_to_replace@8 input_tensors@16 output_tensors@24
TfLiteNode 80 inputs@0 outputs@8 intermediates@16 temporaries@24 user_data@32 builtin_data@40 custom_initial_data@48
    custom_initial_data_size@56 delegate@64 might_have_side_effect@72
TfLiteRegistration 88 init@0 free@8 prepare@16 invoke@24 profiling_string@32 builtin_code@40 custom_name@48 version@56
    registration_external@64 async_kernel@72 inplace_operator@80
TfLiteRegistration_V1 64 version@56
TfLiteRegistration_V2 72 registration_external@64
TfLiteRegistration_V3 80 async_kernel@72
TfLiteContext 200 tensors_size@0 GetExecutionPlan@8 tensors@16 impl_@24 ResizeTensor@32 ReportError@40 AddTensors@48
    GetNodeAndRegistration@56 ReplaceNodeSubsetsWithDelegateKernels@64 recommended_num_threads@72
    GetExternalContext@80 SetExternalContext@88 allow_fp32_relax_to_fp16@96 profiler@104 AllocatePersistentBuffer@112
    AllocateBufferForEval@120 RequestScratchBufferInArena@128 GetScratchBuffer@136 ResizeTensorExplicit@144
    PreviewDelegatePartitioning@152 GetTensor@160 GetEvalTensor@168 GetModelMetadata@176 AcquireSubgraphContext@184
    ReleaseSubgraphContext@192
TfLiteCustomAllocation 16 data@0 bytes@8
TfLiteGpuDelegateOptionsV2 56 is_precision_loss_allowed@0 inference_preference@4 inference_priority1@8
    inference_priority2@12 inference_priority3@16 experimental_flags@24 max_delegated_partitions@32
    serialization_dir@40 model_token@48
TfLiteGlCompileOptions 16 precision_loss_allowed@0 preferred_gl_object_type@4 dynamic_batch_enabled@8
    inline_parameters@12
TfLiteGpuDelegateOptions 24 metadata@0 compile_options@8
TfLiteGpuDelegateOptions_New 40 compile_options.inference_priority@4 egl_display@8 egl_context@16
    serialized_binary_cache_data@24 serialized_binary_cache_size@32
TfLiteNnapiDelegateOptions 56 execution_preference@0 accelerator_name@8 cache_dir@16 model_token@24
    disallow_nnapi_cpu@32 allow_fp16@36 max_number_delegated_partitions@40 nnapi_support_library_handle@48
TfLiteExternalDelegateOptions 4120 lib_path@0 count@8 keys@16 values@2064 insert@4112
TfLiteXNNPackDelegateOptions 32 num_threads@0 flags@4 weights_cache@8 handle_variable_ops@16 weight_cache_file_path@24
"""
BINDING_CALLS = {
    "TfLiteGpuDelegateV2BindInputBuffer",
    "TfLiteGpuDelegateV2BindOutputBuffer",
    "TfLiteGpuDelegateBindBufferToTensor",
    "TfLiteGpuDelegateBindGlBufferToTensor",
}
INTERPRETER_LIBRARIES = ["_c", "_c-linux", "_jni", "-delegate_xnnpack", "-delegate_external"]
GPU_LIBRARIES = ["_gpu_delegate", "_gpu_jni", "_gpu_gl", "_c_delegate_gpu"]

# In a process of its own, so that no other library can supply anything.
LOOK_UP = """
import ctypes, os, sys
library, find = ctypes.CDLL(sys.argv[1], os.RTLD_NOW), ctypes.CDLL(None).dlvsym
find.restype, find.argtypes = ctypes.c_void_p, [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]
print(*(name for name in sys.argv[2:] if not find(library._handle, name.encode(), b"VERS_1.0")))
"""


def declarations(gpu):
    """The functions of the GPU's headers, or of all the others, with their parameters."""
    text = "".join(path.read_text() for path in INCLUDE.glob("tensorflow/**/*.h") if ("gpu" in path.parts[-3:]) == gpu)
    return dict(re.findall(r"^TFL_CAPI_EXPORT [^(]*?(\w+)\(([^;]*)\);", text, re.M))


def upstream_symbols(gpu):
    """TensorFlow Lite's own list, where it lies beside the checkout."""
    listing = SHARED / "compat/symbols.txt"
    rows = [line.split() for line in listing.read_text().splitlines()] if listing.exists() else []
    return {row[0] for row in rows if row[0] != "#" and (row[1] in ("gpu", "bind")) == gpu}


@pytest.mark.parametrize("suffix", INTERPRETER_LIBRARIES + GPU_LIBRARIES)
def test_a_library_alone_has_what_clients_look_for(suffix):
    gpu = suffix in GPU_LIBRARIES
    wanted = declarations(gpu).keys() | upstream_symbols(gpu) | (BINDING_CALLS if gpu else set())
    assert len(wanted) >= (18 if gpu else 210)
    command = [sys.executable, "-c", LOOK_UP, BUILD / f"lib/libtensorflowlite{suffix}.so", "TfLiteAbsent", *wanted]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == ["TfLiteAbsent"]


@pytest.mark.parametrize("suffix", ["_c", "_gpu_delegate"])
def test_no_function_crashes_on_null(suffix):
    gpu = suffix in GPU_LIBRARIES
    # Left out: what passes a large struct by value, and what takes the context or node that the runtime gave a kernel.
    left_out = r"Default$|^TfLite(DelegateCreate|TensorClone)$|OpaqueContext|OpaqueNode"
    names = [name for name in declarations(gpu) if not re.search(left_out, name)]
    script = "import ctypes, sys\nfor name in sys.argv[2:]:\n print(name, flush=True)\n"
    script += " ctypes.CDLL(sys.argv[1])[name](*[None] * 10)"
    command = [sys.executable, "-c", script, BUILD / f"lib/libtensorflowlite{suffix}.so", *names]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout.split()[-1]
    assert ("TfLiteGpuDelegateV2BindInputBuffer" if gpu else "TfLiteInterpreterInvoke") + " was given a null" in (
        result.stderr
    )


@pytest.mark.skipif(ctypes.sizeof(ctypes.c_void_p) != 8, reason="the layouts are those of 64-bit systems")
def test_structs_have_tensorflow_lites_layouts():
    headers = [*INCLUDE.glob("tensorflow/lite/c/*.h"), *INCLUDE.glob("tensorflow/lite/delegates/**/*.h")]
    lines = ["#include <stddef.h>", *(f'#include "{header}"' for header in headers)]
    for struct, size, *fields in (entry.split() for entry in re.split(r"\n(?=\w)", LAYOUTS.strip())):
        lines.append(f'_Static_assert(sizeof({struct}) == {size}, "{struct}");')
        for name, offset in (field.split("@") for field in fields):
            lines.append(f'_Static_assert(offsetof({struct}, {name}) == {offset}, "{struct}.{name}");')
    command = ["cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
