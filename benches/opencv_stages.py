"""OpenCV's side of each `framescope bench` stage, with outputs allocated ahead.

A stage has one or more compositions, and the cheapest on the machine counts. OpenCV does less than
framescope: it skips the border, its suppression keeps ties, it finds one location of each extreme and no
counts, and its `window` has no waveform.

As a program, for counting instructions: opencv_stages.py CLIP WIDTH HEIGHT STAGE ITERATIONS
runs the stage's first composition, which is the cheapest on aarch64.
"""

import gc
import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

THRESHOLD = 32
Plane = np.ndarray
# What makes an input from a frame's index, and the compositions that are measured on that input.
Stage = tuple[Callable[[int], Any], list[Callable[[Any], object]]]


def read_clip(path: str, width: int, height: int, most_frames: int) -> np.ndarray:
    return np.fromfile(path, np.uint8, most_frames * height * width * 2).reshape(-1, height, width, 2)


def stages(frames: np.ndarray) -> dict[str, Stage]:
    height, width = frames.shape[1:3]
    lumas = [cv2.extractChannel(frame, 0) for frame in frames]
    luma, chroma, edge_map = np.empty((3, height, width), np.uint8)
    sobel_x, sobel_y = np.empty((2, height, width), np.int16)
    dx, dy = np.empty((2, height - 2, width - 2), np.int16)
    across, down, total, strong, dilated, wide_mask, wide_peaks = np.empty(
        (7, height - 2, width - 2), np.uint8
    )
    tallest = np.empty((height - 4, width - 2), np.uint8)
    greatest, mask, peaks = np.empty((3, height - 4, width - 4), np.uint8)

    square = np.ones((3, 3), np.uint8)

    def extract(frame: Plane) -> Plane:
        # extractChannel and cvtColor have no vector path for this.
        return cv2.split(frame, [luma, chroma])[0]

    def derivative(plane: Plane) -> None:
        cv2.subtract(plane[1:-1, 2:], plane[1:-1, :-2], dx, dtype=cv2.CV_16S)
        cv2.subtract(plane[2:, 1:-1], plane[:-2, 1:-1], dy, dtype=cv2.CV_16S)

    def magnitude(plane: Plane) -> Plane:
        cv2.absdiff(plane[1:-1, 2:], plane[1:-1, :-2], across)
        cv2.absdiff(plane[2:, 1:-1], plane[:-2, 1:-1], down)
        summed: Plane = cv2.add(across, down, total)
        return summed

    def thresholded(plane: Plane, output: Plane) -> Plane:
        cv2.threshold(magnitude(plane), THRESHOLD, 0, cv2.THRESH_TOZERO, output)
        return output

    def suppress_by_maxima(plane: Plane) -> Plane:
        cv2.max(cv2.max(plane[:-2], plane[2:], tallest), plane[1:-1], tallest)
        cv2.max(cv2.max(tallest[:, :-2], tallest[:, 2:], greatest), tallest[:, 1:-1], greatest)
        centre = plane[1:-1, 1:-1]
        return cv2.bitwise_and(centre, cv2.compare(centre, greatest, cv2.CMP_EQ, mask), peaks)

    def suppress_by_dilation(plane: Plane) -> Plane:
        cv2.compare(plane, cv2.dilate(plane, square, dilated), cv2.CMP_EQ, wide_mask)
        return cv2.bitwise_and(plane, wide_mask, wide_peaks)

    def histogram(plane: Plane) -> Plane:
        return cv2.calcHist([plane], [0], None, [256], [0, 256])

    def pipeline(suppress: Callable[[Plane], Plane], window: bool) -> Callable[[Plane], None]:
        def run(frame: Plane) -> None:
            plane = extract(frame)
            cv2.countNonZero(suppress(thresholded(plane, strong if window else total)))
            histogram(plane)
            cv2.minMaxLoc(plane)
            if window:
                histogram(total)

        return run

    def edges_from_gradient(plane: Plane) -> None:
        cv2.spatialGradient(plane, sobel_x, sobel_y, borderType=cv2.BORDER_REPLICATE)
        cv2.Canny(sobel_x, sobel_y, 50, 150, edge_map)

    def corners(plane: Plane) -> Plane:
        return cv2.goodFeaturesToTrack(plane, 200, 0.01, 10, useHarrisDetector=True)

    def sharpness(plane: Plane) -> object:
        """The two sums of the variance of the four-neighbour Laplacian. cv2.Laplacian costs more."""
        rightward = cv2.subtract(plane[1:-1, 1:], plane[1:-1, :-1], sobel_x[2:, 1:], dtype=cv2.CV_16S)
        downward = cv2.subtract(plane[1:, 1:-1], plane[:-1, 1:-1], sobel_y[1:, 2:], dtype=cv2.CV_16S)
        cv2.subtract(rightward[:, 1:], rightward[:, :-1], dx)
        cv2.subtract(downward[1:], downward[:-1], dy)
        cv2.add(dx, dy, dx)
        return cv2.sumElems(dx), cv2.norm(dx, cv2.NORM_L2SQR)

    frame_at, luma_at = frames.__getitem__, lumas.__getitem__
    suppressions: list[Callable[[Any], Any]] = [suppress_by_maxima, suppress_by_dilation]
    return {
        "extract": (frame_at, [extract]),
        "derivative": (luma_at, [derivative]),
        "nms": (lambda index: thresholded(lumas[index], total).copy(), suppressions),
        "histogram": (luma_at, [histogram]),
        "minmax": (luma_at, [cv2.minMaxLoc]),
        "sharpness": (luma_at, [sharpness]),
        "pipeline": (frame_at, [pipeline(suppress, window=False) for suppress in suppressions]),
        "window": (frame_at, [pipeline(suppress, window=True) for suppress in suppressions]),
        "edges": (luma_at, [edges_from_gradient, lambda plane: cv2.Canny(plane, 50, 150, edge_map)]),
        "corners": (luma_at, [corners]),
    }


def main() -> None:
    clip, width, height, name, iterations = sys.argv[1:]
    gc.disable()
    cv2.setNumThreads(1)
    frames = read_clip(clip, int(width), int(height), 6)
    known = stages(frames)
    if name not in known:
        sys.exit(f"no stage {name}; there are {', '.join(known)}")
    prepare, (run, *_) = known[name]
    inputs = [prepare(index) for index in range(len(frames))]
    for iteration in range(int(iterations)):
        run(inputs[iteration % len(inputs)])


if __name__ == "__main__":
    main()
