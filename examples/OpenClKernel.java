import weft.DType;
import weft.Device;
import weft.Event;
import weft.Kernel;
import weft.Language;
import weft.NDArray;
import weft.Ops;
import weft.Scope;

/** Runs a hand-written OpenCL kernel between Weft calls, and hears of its end in a callback. */
final class OpenClKernel {
    private static final int COUNT = 10000, GROUP = 50;

    /** A loop whose length depends on the data, which array calls cannot express. */
    private static final String SOURCE = """
        __kernel void collatz(__global long *values) {
            long steps = 0;
            for (long n = values[get_global_id(0)]; n != 1; steps++)
                n = n % 2 ? 3 * n + 1 : n / 2;
            values[get_global_id(0)] = steps;
        }""";

    static void report(NDArray steps) {
        try (var _ = Scope.open()) {
            System.out.println("up to " + COUNT + ", the longest Collatz path starts at " +
                               (steps.argmax().toLong() + 1) + " and has " + steps.max().toLong() + " steps");
        }
    }

    public static void main(String[] arguments) {
        Device device = Device.get("opencl");
        try (var _ = Scope.on(device); Kernel collatz = Kernel.build(device, Language.OPENCL, SOURCE, "collatz")) {
            NDArray values = Ops.arange(1, COUNT + 1, 1, DType.I64);
            collatz.launch(COUNT / GROUP, GROUP, Kernel.out(values));
            try (Event done = device.record()) {
                done.completion().thenRun(() -> report(values)).join();
            }
        }
    }
}
