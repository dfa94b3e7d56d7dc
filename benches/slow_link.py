"""Times the window on the 720p demo: here, and with --on over a slow link. Needs Xvfb and xdotool.

The link is this program too. It stands in for ssh, and delays and paces the bytes of `framescope serve`.
"""

import argparse
import json
import os
import queue
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

PACKET_BYTES = 1448
MOVES = 20
WIDTH, HEIGHT = 1280, 720


def carry(source: int, sink: int, bytes_a_second: float, delay: float) -> None:
    packets: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def take() -> None:
        wire_free = 0.0
        while packet := os.read(source, PACKET_BYTES):
            wire_free = max(wire_free, time.monotonic()) + len(packet) / bytes_a_second
            packets.put((wire_free + delay, packet))
        packets.put((0, b""))

    threading.Thread(target=take, daemon=True).start()
    for due, packet in iter(packets.get, (0, b"")):
        if (early := due - time.monotonic()) > 0:
            time.sleep(early)
        os.write(sink, packet)


def be_the_link(options: argparse.Namespace) -> None:
    board = subprocess.Popen([options.program, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert board.stdin and board.stdout
    link = (options.megabits * 1e6 / 8, options.delay_ms / 1e3)
    threading.Thread(target=carry, args=(0, board.stdin.fileno(), *link), daemon=True).start()
    carry(board.stdout.fileno(), 1, *link)


def slider_times(screen: Path, environment: dict[str, str]) -> list[float]:
    """Milliseconds from dragging the threshold's slider to either end until most marks have come or gone."""
    pixels = np.memmap(screen, np.uint8, "r")[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4)
    tiles = pixels[80 : HEIGHT // 4 : 2, : WIDTH - 330 : 2]

    def marks() -> int:
        return int(np.count_nonzero((tiles[..., 1] > 200) & (tiles[..., 2] < 120)))

    usual = marks()

    def has_marks() -> bool:
        return marks() > usual / 2

    def xdotool(words: str) -> None:
        subprocess.run(["xdotool", *words.split()], env=environment, check=True)

    xdotool(f"mousemove {WIDTH - 200} 145 sleep 0.4 mousedown 1")
    times = []
    for move in range(MOVES):
        is_low = move % 2 == 1
        time.sleep(0.4)
        assert has_marks() != is_low, "the slider is not where it was expected"
        start = time.monotonic()
        xdotool(f"mousemove {WIDTH - (200 if is_low else 94)} 145")
        while has_marks() != is_low and time.monotonic() - start < 5:
            time.sleep(0.004)
        times.append((time.monotonic() - start) * 1e3)
    xdotool("mouseup 1")
    return times


def measure(options: argparse.Namespace, folder: Path, display: str, *place: str) -> str:
    path = f"{folder}:{os.environ['PATH']}"
    environment = {**os.environ, "DISPLAY": display, "HOME": str(folder), "PATH": path}
    command = [options.program, "demo", "--size", "1280x720", "--fresh", "--json", *place]
    run = json.loads(subprocess.check_output([*command, "--seconds", "10"], env=environment))
    with subprocess.Popen(
        [*command, "--seconds", "20"], env=environment, stdout=subprocess.DEVNULL
    ) as window:
        time.sleep(4)
        times = slider_times(folder / "Xvfb_screen0", environment)
        window.terminate()
    processed = run["source_fps"] * run["frames"] / run["captured"]
    arrived = processed * (1 - run["lost"]["link"] / run["frames"])
    slider = f"{statistics.median(times):.0f} ({max(times):.0f})"
    return f"{processed:.1f} | {arrived:.1f} | {run['fps']:.1f} | {slider} | {run['cause']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--megabits", type=float, default=20)
    parser.add_argument("--delay-ms", type=float, default=20, help="each way")
    parser.add_argument("--be-the-link", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.be_the_link:
        return be_the_link(options)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ssh").write_text(
            f"#!/bin/sh\nexec {shlex.join([sys.executable, *sys.argv])} --be-the-link\n"
        )
        (folder / "ssh").chmod(0o755)
        server = [
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            f"{WIDTH}x{HEIGHT}x24",
            "-fbdir",
            name,
            "-noreset",
        ]
        with subprocess.Popen([*server, "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as xvfb:
            assert xvfb.stdout
            display = f":{xvfb.stdout.readline().strip()}"
            try:
                print("| Run | Processed | Arrived | Painted | Slider ms (worst) | Cause |")
                print(f"| Here | {measure(options, folder, display)} |")
                print(f"| Over the link | {measure(options, folder, display, '--on', 'board')} |")
            finally:
                xvfb.terminate()


if __name__ == "__main__":
    main()
