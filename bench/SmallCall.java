import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import weft.NDArray;

/** What a call on 16 floats costs from Java and from C. The argument is the program built from small_call.c. */
final class SmallCall {
    private static final int BATCHES = 400, CALLS = 2000;
    private static final double ALLOWED_NANOSECONDS = 1000;

    private record Case(String name, Consumer<NDArray> work) {}

    private static final List<Case> CASES = List.of(new Case("add, close", x -> x.add(x).close()),
                                                    new Case("add, eval, close", x -> x.add(x).eval().close()),
                                                    new Case("sum, eval, close", x -> x.sum(0).eval().close()));

    /** The best batch, which leaves out the JIT's warming up. */
    private static double time(Case each, NDArray x) {
        double best = Double.POSITIVE_INFINITY;
        for (int batch = 0; batch < BATCHES; batch++) {
            long start = System.nanoTime();
            for (int call = 0; call < CALLS; call++)
                each.work().accept(x);
            best = Math.min(best, (double)(System.nanoTime() - start) / CALLS);
        }
        return best;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        Process c = new ProcessBuilder(arguments[0]).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        double[] fromC = c.inputReader().lines().mapToDouble(Double::parseDouble).toArray();
        if (c.waitFor() != 0)
            System.exit(1);
        boolean met = true;
        try (NDArray x = NDArray.of(new float[16]); var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Case each : CASES) {
                time(each, x);
                virtual.submit(() -> time(each, x)).get();
            }
            System.out.printf("%-18s %8s %8s %15s%n", "nanoseconds", "C", "Java", "virtual thread");
            for (int i = 0; i < CASES.size(); i++) {
                Case each = CASES.get(i);
                double platform = time(each, x), mounted = virtual.submit(() -> time(each, x)).get();
                System.out.printf(Locale.ROOT, "%-18s %8.0f %8.0f %15.0f%n", each.name(), fromC[i], platform, mounted);
                met &= Math.max(platform, mounted) - fromC[i] < ALLOWED_NANOSECONDS;
            }
        }
        System.exit(met ? 0 : 1);
    }
}
