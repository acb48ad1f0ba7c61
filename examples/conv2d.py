from tvm.script import tirx as T


# A 3 x 3 convolution with zero padding, from 8 channels of 28 x 28 to 16, with flat indices.
@T.prim_func(s_tir=True)
def conv2d(X: T.Buffer((6272,), "float32"), W: T.Buffer((1152,), "float32"), Y: T.Buffer((12544,), "float32")):
    T.func_attr({"tirx.noalias": True})
    for f, y, x in T.grid(16, 28, 28):
        Y[f * 784 + y * 28 + x] = T.float32(0.0)
        for c, dy, dx in T.grid(8, 3, 3):
            if 1 <= y + dy and y + dy < 29 and 1 <= x + dx and x + dx < 29:
                Y[f * 784 + y * 28 + x] = Y[f * 784 + y * 28 + x] + X[c * 784 + (y + dy - 1) * 28 + (x + dx - 1)] * W[f * 72 + c * 9 + dy * 3 + dx]
