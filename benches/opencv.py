"""OpenCV's side of the comparison, and the clips that both sides run on.

Each stage is the fastest composition found, with outputs allocated ahead. OpenCV does less than
framescope: it skips the border, its suppression keeps ties, and it finds one location of each extreme
and no counts.
"""

import statistics
import time
from collections.abc import Callable

import cv2
import numpy as np

THRESHOLD = 32


def make_clip(photo: str, width: int, height: int, path: str) -> None:
    image = cv2.imread(photo)
    if image is None:
        raise SystemExit(f"cannot read {photo}")
    scene = cv2.resize(image, (width + 16, height + 16), interpolation=cv2.INTER_CUBIC)
    random = np.random.default_rng(1)
    with open(path, "wb") as clip:
        for shift in range(0, 16, 2):
            view = scene[shift : shift + height, shift : shift + width]
            noisy = np.clip(view + random.normal(0, 2, view.shape), 0, 255).astype(np.uint8)
            clip.write(cv2.cvtColor(noisy, cv2.COLOR_BGR2YUV_YUY2).tobytes())


def stages(frames: np.ndarray) -> dict[str, Callable[[int], object]]:
    """Each stage as a function of the frame's index."""
    height, width = frames.shape[1:3]
    lumas = [np.ascontiguousarray(frame[..., 0]) for frame in frames]
    luma = np.empty((height, width), np.uint8)
    inner = (height - 2, width - 2)
    dx, dy = (np.empty(inner, np.int16) for _ in range(2))
    across, down, magnitude, dilated, mask, peaks = (np.empty(inner, np.uint8) for _ in range(6))

    def extract(i: int) -> None:
        cv2.extractChannel(frames[i], 0, luma)

    def derivative(i: int) -> None:
        plane = lumas[i]
        cv2.subtract(plane[1:-1, 2:], plane[1:-1, :-2], dx, dtype=cv2.CV_16S)
        cv2.subtract(plane[2:, 1:-1], plane[:-2, 1:-1], dy, dtype=cv2.CV_16S)

    def gradient(plane: np.ndarray) -> np.ndarray:
        cv2.absdiff(plane[1:-1, 2:], plane[1:-1, :-2], across)
        cv2.absdiff(plane[2:, 1:-1], plane[:-2, 1:-1], down)
        cv2.add(across, down, magnitude)
        return cv2.threshold(magnitude, THRESHOLD, 0, cv2.THRESH_TOZERO, magnitude)[1]

    def suppress(plane: np.ndarray) -> None:
        cv2.dilate(plane, None, dilated)  # type: ignore[call-overload]  # None is the 3x3 square
        cv2.compare(plane, dilated, cv2.CMP_EQ, mask)
        cv2.bitwise_and(plane, mask, peaks)

    def histogram(plane: np.ndarray) -> np.ndarray:
        return cv2.calcHist([plane], [0], None, [256], [0, 256])

    def pipeline(i: int) -> None:
        extract(i)
        suppress(gradient(luma))
        cv2.countNonZero(peaks)
        histogram(luma)
        cv2.minMaxLoc(luma)

    magnitudes = [gradient(plane).copy() for plane in lumas]
    return {
        "extract": extract,
        "derivative": derivative,
        "nms": lambda i: suppress(magnitudes[i]),
        "histogram": lambda i: histogram(lumas[i]),
        "minmax": lambda i: cv2.minMaxLoc(lumas[i]),
        "pipeline": pipeline,
        "edges": lambda i: cv2.Canny(lumas[i], 50, 150, luma),
        "corners": lambda i: cv2.goodFeaturesToTrack(lumas[i], 200, 0.01, 10, useHarrisDetector=True),
    }


def median_microseconds(stage: Callable[[int], object], frame_count: int) -> float:
    samples: list[float] = []
    deadline = time.perf_counter() + 0.5
    while len(samples) < 20 or time.perf_counter() < deadline:
        start = time.perf_counter()
        stage(len(samples) % frame_count)
        samples.append(time.perf_counter() - start)
    return round(statistics.median(samples) * 1e6, 1)
