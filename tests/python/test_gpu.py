"""GPU kernels: the source that TVM generates, and what it computes on PoCL."""

import re
import shutil
import subprocess

import numpy as np
import pytest
import tvm

from support import CUDA, compiled, device_source, function

TILED_PRODUCT = (
    """
    for tile in T.thread_binding(16, thread="blockIdx.x"):
        for t in T.thread_binding(64, thread="threadIdx.x"):
            with T.sblock("tile"):
                SA = T.sblock_alloc_buffer((256,), scope="shared")
                SB = T.sblock_alloc_buffer((256,), scope="shared")
                total = T.sblock_alloc_buffer((1,), scope="local")
                total[0] = T.float32(0)
                for k0 in range(2):
                    for v in T.vectorized(4):
                        SA[t * 4 + v] = A[tile // 4 * 8 + t // 8, k0 * 32 + t % 8 * 4 + v]
                    for v in T.vectorized(4):
                        SB[t * 4 + v] = B[k0 * 32 + t // 2, tile % 4 * 8 + t % 2 * 4 + v]
                    for k in range(32):
                        total[0] = total[0] + SA[t // 8 * 32 + k] * SB[k * 8 + t % 8]
                O[tile // 4 * 8 + t // 8, tile % 4 * 8 + t % 8] = total[0]
    """,
    {"A": (32, 64), "B": (64, 32), "O": (32, 32)},
    (16, 64),
    lambda a, b: a @ b,
)
TREE_SUM = (
    """
    for row in T.thread_binding(4, thread="blockIdx.x"):
        for t in T.thread_binding(32, thread="threadIdx.x"):
            with T.sblock("row"):
                S = T.sblock_alloc_buffer((32,), scope="shared")
                S[t] = A[row, t] + A[row, t + 32]
                for step in range(5):
                    if t < 16 >> step:
                        S[t] = S[t] + S[t + (16 >> step)]
                    T.tvm_storage_sync("shared")
                O[row, t] = A[row, t] - S[0]
    """,
    {"A": (4, 64), "O": (4, 32)},
    (4, 32),
    lambda a: a[:, :32] - a.sum(1, keepdims=True),
)
# With a let in the first index, TVM would drop the barrier between the turns of `k`.
ROTATION = (
    """
    for block in T.thread_binding(1, thread="blockIdx.x"):
        for t in T.thread_binding(32, thread="threadIdx.x"):
            with T.sblock("all"):
                S = T.sblock_alloc_buffer((96,), scope="shared")
                for i in range(3):
                    S[i * 32 + t] = T.float32(0)
                for k, i in T.grid(4, 2):
                    S[i * 32 + k + t] = S[i * 32 + k + t] + A[k, i * 32 + t]
                for i in range(3):
                    O[i * 32 + t] = S[i * 32 + t]
    """,
    {"A": (4, 64), "O": (96,)},
    (1, 32),
    lambda a: sum(np.pad(a[k], (k, 32 - k)) for k in range(4)),
)
KERNELS = pytest.mark.parametrize(
    "kernel", [TILED_PRODUCT, TREE_SUM, ROTATION], ids=["product", "sum", "rotation"]
)


def parse(kernel):
    body, shapes, *_ = kernel
    return function(body, ", ".join(f"{name}: T.Buffer({shape})" for name, shape in shapes.items()))


def body_of(executable):
    source = device_source(executable)
    return source[source.rindex("__global__") :]


@pytest.mark.portable
@KERNELS
def test_cuda_has_our_lets_and_the_same_barriers_and_vectors(kernel):
    stock = body_of(tvm.compile(parse(kernel), tvm.target.Target(CUDA)))
    ours = body_of(compiled(parse(kernel), CUDA))
    lets = re.findall(r"\b(cse_v\w+) =", ours)
    assert lets
    assert all(len(re.findall(rf"\b{name}\b", ours)) > 1 for name in lets)
    assert ours.count("__syncthreads") == stock.count("__syncthreads") > 0
    assert ours.count("*(float4*)") == stock.count("*(float4*)")


def test_the_late_pass_obeys_tvms_switch():
    with tvm.transform.PassContext(config={"tirx.disable_cse_tir": True}):
        assert "cse_v" not in body_of(compiled(parse(TILED_PRODUCT), CUDA))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc_compiles_it_with_vector_loads(tmp_path):
    source = tmp_path / "kernel.cu"
    source.write_text(device_source(compiled(parse(TILED_PRODUCT), CUDA)))
    subprocess.run(["nvcc", "-ptx", "-arch=sm_80", source], cwd=tmp_path, check=True)
    loads = re.findall(r"ld\.global\S*", (tmp_path / "kernel.ptx").read_text())
    assert loads
    assert all(".v4." in load for load in loads)


@KERNELS
def test_opencl_matches_numpy(kernel):
    cl = pytest.importorskip("pyopencl")
    _, shapes, (blocks, threads), expect = kernel
    random = np.random.default_rng(0)
    arrays = {name: random.integers(-9, 9, shape).astype("f") for name, shape in shapes.items()}
    source = device_source(compiled(parse(kernel), {"kind": "opencl", "host": "llvm"}))
    assert "cse_v" in source
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffers = {name: cl.Buffer(context, flags, hostbuf=array) for name, array in arrays.items()}
    (program,) = cl.Program(context, source).build().all_kernels()
    program(queue, (blocks * threads,), (threads,), *(buffers[name] for name in sorted(buffers)))
    output = arrays.pop("O")
    cl.enqueue_copy(queue, output, buffers["O"])
    np.testing.assert_array_equal(output, expect(*arrays.values()))
