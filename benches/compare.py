"""Print the tables of docs/performance.md. Run it through scripts/compare, which builds what it needs."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import opencv

ROOT = Path(__file__).resolve().parent.parent
KERNELS = ["extract", "derivative", "nms", "histogram", "minmax"]
PHOTOS = ["coffee", "chelsea", "camera", "brick"]
FULL_HD = "1920x1080"
ROUNDS = 5

# Arm Compute Library 20.08, counted the same way. A name with an underscore is in benches/kernels.rs.
ACL_INSTRUCTIONS = {
    "pipeline": 27.6,
    "extract": 0.82,
    "derivative": 1.46,
    "histogram": 5.15,
    "nms": 4.36,
    "suppress_f32": 9.29,
    "minmax": 15.8,
    "min_max_location_s16": 15.7,
    "min_max_location_f32": 16.4,
}


class Clip:
    """Eight raw YUYV frames of a photograph, of noise, or of one grey."""

    def __init__(self, folder: Path, scene: str, size: str) -> None:
        width, height = map(int, size.split("x"))
        self.path = folder / f"{scene}-{size}.yuyv"
        self.name = f"{scene} {size}"
        self.arguments = [str(self.path), "--format", "yuyv", "--size", size]
        shape = (8, height, width, 2)
        if scene == "noise":
            np.random.default_rng(1).integers(0, 256, shape, np.uint8).tofile(self.path)
        elif scene == "flat":
            np.full(shape, 128, np.uint8).tofile(self.path)
        elif not self.path.exists():
            opencv.make_clip(str(ROOT / "assets" / f"{scene}.png"), width, height, str(self.path))
        self.frames = np.fromfile(self.path, np.uint8).reshape(shape)


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def table(headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    print("|", " | ".join(headings), "|\n|" + " --- |" * len(headings), flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def alternate(*contenders: Callable[[], float]) -> list[float]:
    """Each contender's median over rounds in which they take turns, since shared machines drift."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


class Comparison:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.options = options

    def bench(self, clip: Clip, stage: str, *flags: str) -> dict[str, Any]:
        command = [self.options.program, "bench", *clip.arguments, "--simd", self.options.simd, "--json"]
        report: dict[str, Any] = json.loads(run(*command, "--threads", "1", "--stage", stage, *flags))
        return report

    def ours(self, clip: Clip, stage: str, *flags: str) -> Callable[[], float]:
        return lambda: float(self.bench(clip, stage, *flags)["stages"][stage]["median_us"])

    def race(self, clip: Clip, stage: str) -> list[float]:
        peer = opencv.stages(clip.frames)[stage]
        return alternate(self.ours(clip, stage), lambda: opencv.median_microseconds(peer, 8))

    def pipeline(self) -> None:
        def row(scene: str, size: str) -> list[str]:
            clip = Clip(self.folder, scene, size)
            ours, theirs = self.race(clip, "pipeline")
            # The pipeline reads two bytes a pixel and writes two, as a copy of the frame does.
            target = np.empty_like(clip.frames[0])
            floor = opencv.median_microseconds(lambda i: np.copyto(target, clip.frames[i]), 8)
            return [clip.name, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}x", f"{floor:.0f}"]

        sizes = [FULL_HD, "3840x2160", "1280x720", "1366x768", "640x480"]
        others = [(scene, FULL_HD) for scene in [*PHOTOS[1:], "flat", "noise"]]
        clips = [("coffee", size) for size in sizes] + others
        table(["Pipeline", "framescope µs", "OpenCV µs", "Ratio", "Copy µs"], (row(*c) for c in clips))

    def kernels(self) -> None:
        clip = Clip(self.folder, "coffee", FULL_HD)
        times = {stage: self.race(clip, stage) for stage in [*KERNELS, "edges", "corners"]}
        noise = Clip(self.folder, "noise", FULL_HD)
        lumas = np.ascontiguousarray(noise.frames[..., 0])
        for low, high in [(1, 2), (1, 1000)]:

            def canny(index: int, low: int = low, high: int = high) -> object:
                return cv2.Canny(lumas[index], low, high)

            ours = self.ours(noise, "edges", "--low", str(low), "--high", str(high))
            times[f"edges on noise, {low} and {high}"] = alternate(
                ours, lambda: opencv.median_microseconds(canny, 8)
            )
        rows = [[name, f"{a:.0f}", f"{b:.0f}", f"{b / a:.1f}x"] for name, (a, b) in times.items()]
        mean = statistics.geometric_mean(times[stage][1] / times[stage][0] for stage in KERNELS)
        rows.insert(len(KERNELS), ["geometric mean of the five", "", "", f"{mean:.1f}x"])
        table(["Stage at 1080p", "framescope µs", "OpenCV µs", "Ratio"], rows)

    def threads(self) -> None:
        def row(size: str) -> list[str]:
            clip = Clip(self.folder, "coffee", size)
            one, two = alternate(*(self.ours(clip, "pipeline", "--threads", n) for n in "12"))
            return [size, f"{one:.0f}", f"{two:.0f}", f"{one / two:.2f}x"]

        sizes = ["640x480", "1280x720", FULL_HD, "3840x2160"]
        table(["Pipeline", "One thread µs", "Two threads µs", "Ratio"], map(row, sizes))

    def agreement(self) -> None:
        def row(photo: str) -> list[str]:
            source = str(ROOT / "assets" / f"{photo}.png")
            analyze = [self.options.program, "analyze", source, "--detector"]
            run(*analyze, "edges", "--save-planes", str(self.folder))
            gray, edges = (np.load(self.folder / f"000000-{name}.npy") for name in ("channel", "edges"))
            canny = cv2.Canny(gray, 50, 150)
            shares = [np.count_nonzero(edges & canny) / np.count_nonzero(edges | canny)]
            for score in ("harris", "shi-tomasi"):
                ours = np.array(json.loads(run(*analyze, "corners", "--score", score))["corners"])[:, :2]
                theirs = cv2.goodFeaturesToTrack(gray, 200, 0.01, 10, useHarrisDetector=score == "harris")
                near = np.linalg.norm(theirs.reshape(-1, 1, 2) - ours, axis=2) <= 1
                shares.append(min(near.any(axis=0).mean(), near.any(axis=1).mean()))
            return [photo, *(f"{share:.1%}" for share in shares)]

        table(["Photograph", "Edges, overlap", "Harris", "Shi-Tomasi"], map(row, PHOTOS))

    def instructions(self) -> None:
        clip = Clip(self.folder, "coffee", FULL_HD)

        def row(name: str) -> list[object]:
            command = [self.options.neon_program, "bench", *clip.arguments, "--threads", "1"]
            command += ["--stage", name, "--iterations"]
            if "_" in name:
                command = [self.options.neon_benchmarks, "--repeat", name]
            counter = [str(ROOT / "scripts" / "count-instructions"), *command]
            counts = [subprocess.run([*counter, n], check=True, capture_output=True).stdout for n in "15"]
            ours = (int(counts[1]) - int(counts[0])) / (4 * 1920 * 1080)
            return [name, f"{ours:.2f}", ACL_INSTRUCTIONS[name], f"{ours / ACL_INSTRUCTIONS[name]:.0%}"]

        headings = ["NEON instructions a pixel", "framescope", "Arm Compute Library", "Share"]
        table(headings, map(row, ACL_INSTRUCTIONS))


def main() -> None:
    tables = ["pipeline", "kernels", "threads", "agreement", "instructions"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="all of them unless given")
    parser.add_argument("--simd", default="auto")
    for name in ("--program", "--neon-program", "--neon-benchmarks"):
        parser.add_argument(name, required=True)
    options = parser.parse_args()

    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(Path(folder), options)
        machine = comparison.bench(Clip(Path(folder), "flat", "64x64"), "extract", "--iterations", "1")
        print(f"{machine['cpu']}, {machine['simd']}, {os.cpu_count()} cores, OpenCV {cv2.__version__}\n")
        for name in options.table or tables:
            getattr(comparison, name)()


if __name__ == "__main__":
    main()
