"""Streams chunks from pinned memory through a formula and back, on one queue and then with the copies on their own."""

import argparse
import time
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import weft
from weft import interop

Floats = npt.NDArray[np.float32]


def compute(x: weft.Array, passes: int) -> weft.Array:
    for _ in range(passes):
        x = weft.sin(x) + 1
        weft.eval(x)
    return x


def stream(inputs: Floats, outputs: Floats, passes: int, queues: tuple[weft.Device, ...]) -> None:
    inward, working, outward = queues
    for source, target in zip(inputs, outputs, strict=True):
        x, _ = interop.upload(source, device=inward)
        interop.download(compute(x.to_device(working), passes).to_device(outward), target)
    weft.sync(device=outward)


def best_milliseconds(run: Callable[[], object], rounds: int) -> float:
    run()
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=16)
    parser.add_argument("--floats", type=int, default=2**23, help="in each chunk")
    parser.add_argument("--passes", type=int, default=32, help="of the formula over each chunk")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    working = weft.current_device()
    inward, outward = (weft.Device(working.backend, working.index, new_queue=True) for _ in range(2))
    shape = (options.chunks, options.floats)
    inputs, outputs = (
        np.frombuffer(interop.pinned(4 * shape[0] * shape[1]), np.float32).reshape(shape) for _ in range(2)
    )
    inputs[:] = np.linspace(0, 1, options.floats, dtype=np.float32)
    inputs += np.arange(options.chunks, dtype=np.float32)[:, None]
    resident = weft.asarray(inputs[0])

    def compute_alone() -> float:
        start = interop.Event.record()
        for _ in range(options.chunks):
            compute(resident, options.passes)
        return 1e3 * interop.Event.record().seconds_since(start)

    copies = best_milliseconds(lambda: stream(inputs, outputs, 0, (working,) * 3), options.rounds)
    alone, by_events = best_milliseconds(compute_alone, options.rounds), compute_alone()
    serial = best_milliseconds(lambda: stream(inputs, outputs, options.passes, (working,) * 3), options.rounds)
    overlapped = best_milliseconds(
        lambda: stream(inputs, outputs, options.passes, (inward, working, outward)), options.rounds
    )
    # One pass keeps the chunks apart, where many would bring them all to the formula's fixed point.
    outputs.fill(0)
    stream(inputs, outputs, 1, (inward, working, outward))
    np.testing.assert_allclose(outputs[:, ::1021], np.sin(inputs[:, ::1021]) + 1, atol=1e-5)

    print(f"{working} ({working.name}): {inputs.nbytes / 2**20:.0f} MiB each way")
    print(f"copies alone   {copies:8.1f} ms")
    print(f"compute alone  {alone:8.1f} ms  ({by_events:.1f} by events)")
    print(f"one queue      {serial:8.1f} ms")
    print(f"three queues   {overlapped:8.1f} ms  ({serial / overlapped:.2f} times as fast)")


if __name__ == "__main__":
    main()
