"""The sizes of YOLO's letterbox, for the libraries that take its steps one by one."""


def fit(height: int, width: int, side: int, stride: int) -> tuple[list[int], list[int]]:
    """The resized height and width, and the padding at the top, bottom, left and right."""
    scale = side / max(height, width)
    size = [round(height * scale), round(width * scale)]
    spare = [(side - length) % (stride or side) for length in size]
    return size, [part for total in spare for part in (total // 2, total - total // 2)]
