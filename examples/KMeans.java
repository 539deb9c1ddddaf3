import java.nio.file.Path;
import java.util.Locale;
import weft.DType;
import weft.NDArray;
import weft.Ops;
import weft.RandomStream;
import weft.Scope;
import weft.WeftException;

/**
 * k-means clustering by Lloyd's algorithm, as in kmeans.c. WEFT_BACKEND picks the backend.
 *
 * <pre>java --enable-native-access=ALL-UNNAMED -cp weft.jar KMeans.java [FILE.npy [K]]</pre>
 */
final class KMeans {
    private static final int MOST_ROUNDS = 300;

    /** The n x k squared distances. Arrays are lazy, so the n x k x d differences are never stored. */
    static NDArray distances(NDArray x, NDArray centres) {
        NDArray d = x.expandDims(1).sub(centres.expandDims(0));
        return d.mul(d).sum(2);
    }

    /** The mean of each cluster's points. An empty cluster keeps its centre. */
    static NDArray means(NDArray x, NDArray labels, NDArray centres) {
        NDArray member = labels.expandDims(1).equal(Ops.arange(0, centres.extent(0), 1, DType.I64)).astype(x.dtype());
        NDArray sums = member.expandDims(2).mul(x.expandDims(1)).sum(0), sizes = member.sum(0).expandDims(1);
        return Ops.where(sizes.greater(0), sums.div(sizes), centres);
    }

    /** Moves the centres until no label changes, and returns the number of rounds. */
    static int cluster(NDArray x, NDArray centres) {
        NDArray labels = Ops.full(Ops.scalar(-1), DType.I64, x.extent(0));
        for (int round = 1; round <= MOST_ROUNDS; round++) {
            try (var _ = Scope.open()) { // owns this round's arrays
                NDArray next = distances(x, centres).argmin(1).eval();
                if (!next.notEqual(labels).any().toBoolean())
                    return round;
                labels.set(next); // The outer arrays take the new values, which outlive the scope.
                centres.set(means(x, labels, centres).eval());
            }
        }
        return MOST_ROUNDS;
    }

    /** Eight overlapping clouds of 20,000 points with four features. */
    static NDArray generate() {
        RandomStream random = new RandomStream(1);
        return random.uniform(DType.F32, 8, 4).mul(8).add(random.normal(DType.F32, 20000, 8, 4));
    }

    static void run(NDArray data, long k) {
        NDArray x = data.reshape(-1, data.extent(-1)).astype(data.dtype() == DType.F64 ? DType.F64 : DType.F32).eval();
        long n = x.extent(0), start = System.nanoTime();
        if (k < 1 || k > n)
            throw new IllegalArgumentException("K must be from 1 to the number of points, " + n + ", not " + k);
        if (!x.isfinite().all().toBoolean())
            throw new IllegalArgumentException("the points hold NaN or infinite values; drop or fill them first");
        NDArray centres = x.take(Ops.arange(0, k * n, n, DType.I64).floorDivide(k), 0).eval();
        int rounds = cluster(x, centres);
        double inertia = distances(x, centres).min(1).sum().toDouble(), seconds = (System.nanoTime() - start) / 1e9;
        var device = x.device().describe();
        System.out.printf(Locale.ROOT, "backend: %s%ndevice: %s%niterations: %d%ninertia: %.9g%nseconds: %.4f%n",
                          device.backend(), device.name(), rounds, inertia, seconds);
    }

    public static void main(String[] arguments) {
        try (var _ = Scope.open()) {
            if (arguments.length > 2)
                throw new IllegalArgumentException("the arguments are [FILE.npy [K]]");
            long k = arguments.length > 1 ? Long.parseLong(arguments[1]) : 8;
            run(arguments.length > 0 ? Ops.loadNpy(Path.of(arguments[0])) : generate(), k);
        } catch (WeftException | IllegalArgumentException failure) {
            System.err.println("KMeans: " + failure.getMessage());
            System.exit(1);
        }
    }
}
