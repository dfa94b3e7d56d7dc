"""Print the tables of docs/performance.md. Run it through scripts/compare, which builds what it needs."""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import opencv_stages
from clips import ASSETS, Clip

ROOT = Path(__file__).resolve().parent.parent
JOBS = ["window", "pipeline", "edges", "corners"]
KERNELS = ["extract", "derivative", "nms", "histogram", "minmax", "sharpness"]
TUNED_ON = "coffee"
OTHER_PHOTOS = ["chelsea", "camera", "brick"]
ROUNDS = 3
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def table(headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    print("|", " | ".join(headings), "|\n|" + " --- |" * len(headings), flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def alternate(*contenders: Callable[[], float]) -> list[float]:
    """Each contender's median over rounds in which they take turns, since shared machines drift."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def median_microseconds(job: Callable[[Any], object], inputs: list[Any]) -> float:
    samples: list[float] = []
    deadline = time.perf_counter() + 0.25
    while len(samples) < 20 or time.perf_counter() < deadline:
        start = time.perf_counter()
        job(inputs[len(samples) % len(inputs)])
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def keep_freed_memory() -> None:
    """Otherwise glibc returns OpenCV's temporaries after each call, and page faults triple Harris's time."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, 1 << 25)
    libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)


def instructions_a_pixel(command: list[str], pixels: int, more: int = 4) -> float:
    """The command ends with a count of iterations. Some more of them leave the start-up out."""
    counter = ROOT / "scripts" / "count-instructions"
    few, many = (int(run(counter, *command, str(count))) for count in (1, 1 + more))
    return (many - few) / (more * pixels)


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
        prepare, compositions = opencv_stages.stages(clip.frames)[stage]
        inputs = [prepare(index) for index in range(len(clip.frames))]
        return alternate(
            self.ours(clip, stage), lambda: min(median_microseconds(c, inputs) for c in compositions)
        )

    def count(self, clip: Clip, stage: str) -> list[float]:
        command = [self.options.neon_program, "bench", *clip.arguments, "--threads", "1", "--stage", stage]
        theirs = json.loads(run(ROOT / "scripts" / "opencv-aarch64", clip.path, clip.size, stage))
        return [
            instructions_a_pixel([*command, "--iterations"], clip.pixels),
            theirs["instructions_per_pixel"][stage],
        ]

    def beside_opencv(
        self, heading: str, measure: Callable[[Clip, str], list[float]], cell: Callable[[float, float], str]
    ) -> None:
        scenes = self.options.scene or [TUNED_ON, *OTHER_PHOTOS, "flat", "noise"]
        clips = [Clip(self.folder, scene) for scene in scenes]
        stages = self.options.stage or JOBS + KERNELS
        table(
            [heading, *scenes],
            ([f"`{stage}`", *(cell(*measure(clip, stage)) for clip in clips)] for stage in stages),
        )

    def instructions(self) -> None:
        self.beside_opencv("Ours / OpenCV's", self.count, lambda ours, theirs: f"{ours:.2f} / {theirs:.2f}")

    def times(self) -> None:
        self.beside_opencv(
            "µs, and speed-up", self.race, lambda ours, theirs: f"{ours:.0f}, {theirs / ours:.1f}x"
        )

    def types(self) -> None:
        def row(name: str) -> list[str]:
            # The scene is drawn on several threads, whose count varies a little.
            count = instructions_a_pixel(
                [self.options.neon_benchmarks, "--repeat", name], 1920 * 1080, more=60
            )
            return [f"`{name}`", f"{count:.2f}"]

        names = ["suppress_f32", "suppress_half", "min_max_location_s16", "min_max_location_f32"]
        table(["Benchmark", "NEON instructions a pixel"], map(row, names))

    def sizes(self) -> None:
        def row(size: str) -> list[str]:
            clip = Clip(self.folder, TUNED_ON, size)
            ours, theirs = self.race(clip, "window")
            gains = (
                alternate(*(self.ours(clip, job, "--threads", count) for count in "12"))
                for job in ("window", "edges", "corners")
            )
            return [size, f"{ours:.0f}, {theirs / ours:.1f}x", *(f"{one / two:.2f}x" for one, two in gains)]

        headings = ["Size", "`window` µs, and speed-up", "Two threads: `window`", "`edges`", "`corners`"]
        table(headings, map(row, ["640x480", "1280x720", "1920x1080", "3840x2160"]))

    def scalar(self) -> None:
        clip, loops = Clip(self.folder, TUNED_ON), self.folder / "plain-loops"
        run("cc", "-O2", "-fno-tree-vectorize", "-o", loops, ROOT / "benches" / "plain-loops.c")

        def row(stage: str) -> list[str]:
            # The C loops take their best time on one frame, and their pipeline has no min/max.
            ours = self.ours(clip, stage, "--simd", "scalar", "--frames", "1")
            scalar, in_c = alternate(ours, lambda: float(json.loads(run(loops, clip.path))[stage]))
            return [f"`{stage}`", f"{scalar:.0f}", f"{in_c:.0f}", f"{scalar / in_c:.2f}"]

        table(["Stage", "`--simd scalar` µs", "Plain C µs", "Ratio"], map(row, [*KERNELS[:4], "pipeline"]))

    def agreement(self) -> None:
        def row(photo: str) -> list[str]:
            analyze = [self.options.program, "analyze", str(ASSETS / f"{photo}.png"), "--detector"]
            run(*analyze, "edges", "--save-planes", self.folder / photo)
            gray, edges = (
                np.load(self.folder / photo / f"000000-{name}.npy") for name in ("channel", "edges")
            )
            canny = cv2.Canny(gray, 50, 150)
            shares = [np.count_nonzero(edges & canny) / np.count_nonzero(edges | canny)]
            for score in ("harris", "shi-tomasi"):
                ours = np.array(json.loads(run(*analyze, "corners", "--score", score))["corners"])[:, :2]
                theirs = cv2.goodFeaturesToTrack(gray, 200, 0.01, 10, useHarrisDetector=score == "harris")
                near = np.linalg.norm(theirs.reshape(-1, 1, 2) - ours, axis=2) <= 1
                shares.append(min(near.any(axis=0).mean(), near.any(axis=1).mean()))
            return [photo, *(f"{share:.1%}" for share in shares)]

        table(["Photograph", "Edges, overlap", "Harris", "Shi-Tomasi"], map(row, [TUNED_ON, *OTHER_PHOTOS]))


def main() -> None:
    tables = ["instructions", "types", "times", "sizes", "scalar", "agreement"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="all of them unless given")
    parser.add_argument("--scene", action="append", help="a photograph in assets, flat or noise")
    parser.add_argument("--stage", action="append", choices=JOBS + KERNELS)
    parser.add_argument("--simd", default="auto")
    for name in ("--program", "--neon-program", "--neon-benchmarks"):
        parser.add_argument(name, required=True)
    options = parser.parse_args()

    cv2.setNumThreads(1)
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(Path(folder), options)
        machine = comparison.bench(Clip(Path(folder), "flat", "64x64"), "extract", "--iterations", "1")
        print(f"{machine['cpu']}, {machine['simd']}, {os.cpu_count()} cores, OpenCV {cv2.__version__}\n")
        for name in options.table or tables:
            getattr(comparison, name)()


if __name__ == "__main__":
    main()
