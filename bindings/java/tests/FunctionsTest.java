import static java.lang.foreign.ValueLayout.*;
import static org.junit.Assert.*;
import static weft.Index.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.EnumSet;
import java.util.List;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.*;

/** Each kind of argument and result crosses over rightly. The C tests cover what the functions compute. */
public final class FunctionsTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();
    private final Scope scope = Scope.open();
    private final NDArray m = vector(1, 2, 3, 4, 5, 6).reshape(2, 3);

    @After
    public void closeScope() {
        scope.close();
    }

    private static NDArray vector(double... values) { return NDArray.of(values); }

    private static NDArray ints(int... values) { return NDArray.of(values); }

    private static void expect(NDArray array, double... values) { assertArrayEquals(values, array.toDoubles(), 1e-12); }

    private static void refused(Status status, Runnable work) {
        assertEquals(status, assertThrows(WeftException.class, work::run).status());
    }

    @Test
    public void primitiveArraysMakeARoundTrip() {
        assertArrayEquals(new byte[] {-128, 127}, NDArray.of(new byte[] {-128, 127}).toBytes());
        assertArrayEquals(new short[] {-300}, NDArray.of(new short[] {-300}).toShorts());
        assertArrayEquals(new long[] {Long.MAX_VALUE}, NDArray.of(new long[] {Long.MAX_VALUE}).toLongs());
        expect(ints(16777217, -3), 16777217, -3);
        expect(NDArray.of(new long[] {-1, 5}).astype(DType.U64), 0x1p64, 5);
        assertArrayEquals(new boolean[] {true, false}, NDArray.of(new boolean[] {true, false}).toBooleans());
        assertArrayEquals(new float[] {1, 4, 2, 5, 3, 6}, m.matrixTranspose().toFloats(), 0);
        assertArrayEquals(new long[] {0, 3}, NDArray.of(new int[0], 0, 3).shape());
        assertArrayEquals(new int[0], ints().toInts());
        assertEquals("[1, 2]", ints(1, 2).toString());
        refused(Status.ERROR_SHAPE, () -> NDArray.of(new float[5], 2, 3));
    }

    @Test
    public void buffersKeepTheirPositionAndOrder() {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16)))
            for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
                IntBuffer buffer = bytes.order(order).asIntBuffer().put(0, new int[] {1, 2, 3, 4}).position(1);
                expect(NDArray.of(buffer), 2, 3, 4);
                ints(8, 9).copyTo(buffer);
                assertEquals(IntBuffer.wrap(new int[] {1, 8, 9, 4}), buffer.duplicate().rewind());
                assertEquals(1, buffer.position());
                refused(Status.ERROR_ARGUMENT, () -> ints(1, 2, 3, 4).copyTo(buffer));
                assertThrows(IllegalArgumentException.class, () -> ints(1).copyTo(buffer.asReadOnlyBuffer()));
            }
        assertThrows(IllegalArgumentException.class, () -> ints(1).copyTo(FloatBuffer.allocate(1)));
    }

    @Test
    public void segmentsAreChecked() {
        MemorySegment data;
        try (Arena arena = Arena.ofConfined()) {
            data = arena.allocateFrom(JAVA_BYTE, new byte[] {-1, 2, 3});
            expect(NDArray.of(data, DType.U8), 255, 2, 3);
            assertThrows(IllegalArgumentException.class, () -> NDArray.of(data, DType.F16));
        }
        assertThrows(IllegalStateException.class, () -> NDArray.of(data, DType.U8));
    }

    @Test
    public void numbersAreWeakScalars() {
        assertEquals(DType.I32, ints(1).add(1).dtype());
        expect(Ops.sub(10, ints(1, 2)).mul(0.5), 4.5, 4);
        assertEquals(9007199254740993L, NDArray.of(new long[] {0}).add(9007199254740993L).toLong());
        expect(m.clip(2, 5), 2, 2, 3, 4, 5, 5);
        refused(Status.ERROR_OVERFLOW, () -> ints(1).add(1L << 40));
    }

    @Test
    public void axesAndSubscripts() {
        expect(m.sum(), 21);
        expect(m.sum(-1), 6, 15);
        assertArrayEquals(new long[] {1, 1}, m.sum(Weft.ALL_AXES, true).shape());
        assertArrayEquals(new long[] {2, 3}, m.sum(new long[0], false).shape());
        expect(m.slice(at(1), range(OPEN, OPEN, -1)), 6, 5, 4);
        expect(m.slice(by(m.greater(4))), 5, 6);
        m.assign(new Index[] {ALL, at(0)}, Ops.scalar(0));
        expect(m, 0, 2, 3, 0, 5, 6);
        expect(Ops.concat(m.unstack(0).reversed(), 0), 0, 5, 6, 0, 2, 3);
        expect(m.nonzero().get(1), 1, 2, 1, 2);
        expect(m.topK(1, 1, true).values(), 3, 6);
        expect(Weft.meshgrid(false, ints(1, 2), ints(3)).get(1), 3, 3);
        expect(Weft.broadcastArrays(ints(1, 2), ints(3)).get(1), 3, 3);
        assertEquals(List.of(), ints().unstack(0));
        refused(Status.ERROR_AXIS, () -> m.extent(2));
    }

    @Test
    public void failuresNameTheCodeAndTheCause() {
        String message = assertThrows(WeftException.class, () -> m.add(vector(1, 2))).getMessage();
        assertTrue(message, message.startsWith("WEFT_ERROR_SHAPE: add") && message.contains("(2, 3)"));
        refused(Status.ERROR_INDEX, () -> m.take(ints(9), 0).toDoubles());
        refused(Status.ERROR_PLUGIN, () -> Device.get("nonesuch"));
        assertThrows(IllegalArgumentException.class, () -> Device.get("cpu\0junk"));
        assertThrows(NullPointerException.class, () -> m.add(null));
    }

    @Test
    public void filesAndRandomNumbers() {
        var path = folder.getRoot().toPath().resolve("m.npy");
        Ops.saveNpy(path, m);
        expect(Ops.loadNpy(path), 1, 2, 3, 4, 5, 6);
        RandomStream stream = new RandomStream(7);
        double[] first = stream.uniform(DType.F64, 4).toDoubles();
        expect(new RandomStream(7).uniform(DType.F64, 4), first);
        assertNotEquals(first[0], stream.uniform(DType.F64, 4).toDoubles()[0], 0);
    }

    @Test
    public void blasFftAndLinalg() {
        expect(Blas.gemv(2, m, vector(1, 0, 1), -1, vector(1, 1)), 7, 19);
        NDArray a = vector(2, 1, 7, 4).reshape(2, 2);
        expect(Blas.trmv(EnumSet.of(BlasForm.UPPER, BlasForm.UNIT), a, vector(1, 2)), 3, 2);
        expect(Linalg.solve(a, a.matmul(vector(1, 2))), 1, 2);
        expect(Ops.einsum("ij,j->i", List.of(a, vector(1, 2))), 4, 15);
        refused(Status.ERROR_SHAPE, () -> Blas.einsum("ii", List.of(m)));
        expect(Fft.rfft(vector(1, 2, 3, 4), 0).imag(), 0, 2, 0);
        expect(Fft.ifftn(Fft.fftn(m)).real(), 1, 2, 3, 4, 5, 6);
        refused(Status.ERROR_SINGULAR, () -> Linalg.inv(Ops.zeros(DType.F64, 2, 2)));
    }

    @Test
    public void filters() {
        expect(Signal.convolve(vector(1, 2, 3), vector(1, 1), Weft.ALL_AXES, ConvolveMode.FULL), 1, 3, 5, 3);
        expect(Signal.lfilter(vector(1), vector(1, -0.5), vector(4, 0, 0), 0), 4, 2, 1);
        expect(Image.medianFilter(vector(1, 9, 2, 3), new long[] {3}, Border.NEAREST), 1, 2, 3, 3);
        double side = Math.exp(-0.5), total = 1 + 2 * side;
        expect(Image.gaussianFilter(vector(0, 1, 0), new double[] {1}, 1, Border.CONSTANT), side / total, 1 / total,
               side / total);
        expect(Image.label(ints(1, 0, 1, 1), 1), 1, 0, 2, 2);
        expect(Image.hysteresisThreshold(vector(2, 0, 2, 5), Ops.scalar(1), Ops.scalar(4), Weft.ALL_AXES, 1), 0, 0, 1, 1);
        expect(Image.imageMoments(vector(1, 2, 3), Weft.ALL_AXES, 2), 6, 8, 14);
        assertThrows(WeftException.class, () -> Image.medianFilter(m, new long[] {0}, Border.NEAREST));
    }

    @Test
    public void vision() {
        expect(Vision.matchTemplate(vector(1, 2, 4, 8), vector(2, 4), MatchMethod.SAD), 3, 0, 6);
        Results.Orb orb = Vision.orb(m, 10, 1.2, 1, 0.1, true);
        assertArrayEquals(new long[] {0, 8}, orb.descriptors().shape());
        assertThrows(WeftException.class, () -> Vision.findHomography(m, m, RobustMethod.RANSAC, 3, 100, 0));
    }

    @Test
    public void statistics() {
        Results.Histogram histogram = Statistics.histogram(m, Ops.scalar(1), 2, 0, 6);
        expect(histogram.sums(), 2, 4);
        expect(histogram.edges(), 0, 3, 6);
        expect(Statistics.quantile(m, 0.2, Weft.ALL_AXES, false, QuantileMethod.LINEAR), 2);
        expect(Statistics.median(m, 1), 2, 5);
        expect(Statistics.reduceByKey(ints(1, 1, 2), vector(1, 2, 4), 0, Combiner.SUM).totals(), 3, 4);
    }

    @Test
    public void sparseMatrices() {
        try (Sparse a = Sparse.fromCoo(vector(5, 7), ints(0, 1), ints(2, 0), 2, 3); Sparse t = a.transpose()) {
            expect(a.matmul(vector(1, 2, 3)), 15, 7);
            expect(t.toDense(), 0, 7, 0, 0, 5, 0);
            assertArrayEquals(new long[] {3, 2}, t.shape());
        }
        refused(Status.ERROR_INDEX, () -> Sparse.fromCoo(vector(5), ints(9), ints(0), 2, 3));
    }
}
