"""Matrix products, which are as fast as the BLAS that is installed, and affine grids."""

from ..inputs import Inputs, Shape
from ..problems import Problem, Workload, calls, of


def matmul(make: Inputs, x_shape: Shape, y_shape: Shape) -> Problem:
    return calls(
        {"x": make.uniform(make.sizes(x_shape)), "y": make.uniform(make.sizes(y_shape))},
        is_exact=False,
        torch="x @ y",
        pten="pten.matmul(x, y)",
        numpy="x @ y",
        onnxruntime="node('MatMul', x, y)",
        paddle="paddle.matmul(x, y)",
    )


def dot(make: Inputs, shape: Shape) -> Problem:
    return calls(
        {"x": make.uniform(make.sizes(shape)), "y": make.uniform(make.sizes(shape))},
        is_exact=False,
        torch="torch.linalg.vecdot(x, y)",
        pten="pten.dot(x, y)",
        numpy="np.einsum('ij,ij->i', x, y)",
        paddle="paddle.dot(x, y)",
    )


def affine_grid(make: Inputs, images: int, sizes: Shape) -> Problem:
    images, _, *sizes = shape = make.batched([images, 1, *sizes])
    return calls(
        {"theta": make.uniform([images, len(sizes), len(sizes) + 1])},
        is_exact=False,
        torch=f"functional.affine_grid(theta, {shape}, align_corners=False)",
        pten=f"pten.affine_grid(theta, {shape}, align_corners=False)",
        onnxruntime=f"node('AffineGrid', theta, {shape})",
        paddle=f"functional.affine_grid(theta, {shape}, align_corners=False)",
    )


FAMILIES: dict[str, dict[str, Workload]] = {
    "matmul": {
        "mask_prototypes": of(matmul, [100, 32], [32, 25600]),
        "linear": of(matmul, [4, 197, 768], [768, 768]),
        "transforms": of(matmul, [20000, 4, 4], [20000, 4, 4]),
    },
    "dot": {
        "normals": of(dot, [50000, 3]),
        "descriptors": of(dot, [20000, 32]),
    },
    "affine_grid": {
        "images": of(affine_grid, 8, [224, 224]),
        "crops": of(affine_grid, 512, [14, 14]),
        "volume": of(affine_grid, 1, [96, 96, 96]),
    },
}
