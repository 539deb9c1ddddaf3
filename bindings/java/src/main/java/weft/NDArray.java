package weft;

import static java.lang.foreign.ValueLayout.*;
import static weft.ffi.C.*;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import weft.ffi.C;
import weft.ffi.Library;

/**
 * A lazy, row-major array on a device. The innermost {@link Scope} owns it; outside a scope the caller does.
 *
 * <p>Any thread may read an array. To change it while another thread uses it is a
 * {@link java.util.ConcurrentModificationException}. The {@code of} methods copy, and make a vector if given no shape.
 */
public final class NDArray extends ArrayMethods {
    volatile boolean kept;

    NDArray(MemorySegment address, Scope scope) {
        super(new Handle("array", address, C::weft_release));
        if (scope != null)
            scope.add(this);
    }

    /** An f32 array. */
    public static NDArray of(float[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.F32, shape); }

    /** An f64 array. */
    public static NDArray of(double[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.F64, shape); }

    /** An i8 array. */
    public static NDArray of(byte[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.I8, shape); }

    /** An i16 array. */
    public static NDArray of(short[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.I16, shape); }

    /** An i32 array. */
    public static NDArray of(int[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.I32, shape); }

    /** An i64 array. */
    public static NDArray of(long[] data, long... shape) { return of(MemorySegment.ofArray(data), DType.I64, shape); }

    /** A bool array. */
    public static NDArray of(boolean[] data, long... shape) {
        byte[] bytes = new byte[data.length];
        for (int i = 0; i < data.length; i++)
            bytes[i] = (byte)(data[i] ? 1 : 0);
        return of(MemorySegment.ofArray(bytes), DType.BOOL, shape);
    }

    /** The remaining elements of a buffer, in its type and byte order. Its position does not move. */
    public static NDArray of(Buffer data, long... shape) {
        Elements elements = Elements.of(data);
        if (!elements.isSwapped())
            return of(elements.bytes(), elements.dtype(), shape);
        return Call.get(call -> {
            MemorySegment turned = call.arena().allocate(elements.bytes().byteSize());
            elements.copy(elements.bytes(), turned);
            return of(turned, elements.dtype(), shape);
        });
    }

    /** Elements of any type, in the machine's byte order. They must fill the segment. One extent may be -1. */
    public static NDArray of(MemorySegment data, DType dtype, long... shape) {
        long bytes = data.byteSize(), each = weft_dtype_size(dtype.code());
        if (each == 0 || bytes % each != 0)
            throw new IllegalArgumentException(bytes + " bytes are not a whole number of " + dtype + " elements");
        return Call.get(call -> {
            MemorySegment source = data.isNative() ? data : call.arena().allocate(bytes).copyFrom(data);
            NDArray vector = call.array(weft_from_host(source, dtype.code(), call.dims(new long[] {bytes / each})));
            if (shape.length == 0)
                return vector;
            try (vector) {
                return vector.reshape(shape);
            }
        });
    }

    /** Takes over a {@code weft_array *} that {@link weft.ffi.C} returned on this native thread. */
    public static NDArray adopt(MemorySegment array) { return Call.get(call -> call.array(array)); }

    /** Takes the array out of its scope, so that the caller owns it, and returns it. */
    public NDArray keep() {
        Call.run(call -> call.use(this));
        kept = true;
        return this;
    }

    /** The element type. */
    public DType dtype() { return Call.get(call -> DType.of(weft_dtype_of(call.use(this)))); }

    /** The number of axes. */
    public int rank() { return Call.get(call -> weft_rank(call.use(this))); }

    /** The number of elements. */
    public long size() { return Call.get(call -> weft_size(call.use(this))); }

    /** The extents. */
    public long[] shape() { return Call.get(call -> Call.longs(weft_shape(call.arena(), call.use(this)))); }

    /** The extent of an axis. A negative axis counts from the end. */
    public long extent(int axis) {
        return Call.get(call -> {
            long extent = weft_extent(call.use(this), axis);
            if (extent < 0)
                throw Call.lastError();
            return extent;
        });
    }

    /** Its device; for a weak scalar, the current one. */
    public Device device() { return Call.get(call -> Device.anchoredBy(weft_zeros_like(call.use(this), WEFT_BOOL))); }

    /** Queues the array's work, without waiting, and returns the array. */
    public NDArray eval() {
        Call.run(call -> Call.check(weft_eval(call.use(this))));
        return this;
    }

    /** Queues the array's work, and completes when that is done. */
    public CompletableFuture<NDArray> evalAsync() {
        try (Device device = eval().device(); Event event = device.mark()) {
            return event.completion().thenApply(_ -> this);
        }
    }

    /** The slices along an axis. */
    public List<NDArray> unstack(int axis) {
        return Call.get(call -> {
            MemorySegment array = call.use(this);
            long count = extent(axis);
            return call.results(count, room -> weft_unstack(array, axis, room, count));
        });
    }

    /** For each axis, the places of the elements that are not zero. */
    public List<NDArray> nonzero() {
        return Call.get(call -> {
            MemorySegment array = call.use(this);
            return call.results(rank(), room -> weft_nonzero(array, room, rank()));
        });
    }

    /** Gives the array storage of its own, which stays in place for other code until the lock is closed. */
    public Lock lock() { return Call.get(call -> Lock.of(call, this)); }

    /** Waits for the elements, and writes them as they are to the start of a segment. */
    public void copyTo(MemorySegment target) {
        if (target.isReadOnly())
            throw new IllegalArgumentException("the target is read-only");
        Call.run(call -> {
            MemorySegment array = call.use(this);
            long bytes = Math.min(target.byteSize(), bytes());
            MemorySegment room = target.isNative() ? target : call.arena().allocate(bytes);
            Call.check(weft_to_host(array, room, room.byteSize()));
            if (room != target)
                target.copyFrom(room);
        });
    }

    /** The same at a buffer's position, which does not move. It must be a ByteBuffer or of the array's type. */
    public void copyTo(Buffer target) {
        Elements elements = Elements.of(target);
        if (!(target instanceof ByteBuffer) && elements.dtype() != dtype())
            throw new IllegalArgumentException("the array is " + dtype() + ", but the buffer is " + elements.dtype());
        Call.run(call -> {
            call.use(this);
            copyTo(elements.bytes());
            if (elements.isSwapped())
                elements.copy(elements.bytes().asSlice(0, bytes()), elements.bytes());
        });
    }

    /** The elements, converted as by {@code astype}. */
    public float[] toFloats() { return read(DType.F32, data -> data.toArray(JAVA_FLOAT)); }

    /** The elements, converted as by {@code astype}. */
    public double[] toDoubles() {
        // The host widens the other types, since the device may have no f64.
        return switch (dtype()) {
            case F64, C128 -> read(DType.F64, data -> data.toArray(JAVA_DOUBLE));
            case I32, U32, I64 -> Arrays.stream(toLongs()).asDoubleStream().toArray();
            case U64 -> Arrays.stream(toLongs()).mapToDouble(v -> v >= 0 ? v : 2.0 * (v >>> 1 | v & 1)).toArray();
            default -> {
                float[] floats = toFloats();
                double[] doubles = new double[floats.length];
                Arrays.setAll(doubles, i -> floats[i]);
                yield doubles;
            }
        };
    }

    /** The elements, converted as by {@code astype}. */
    public byte[] toBytes() { return read(DType.I8, data -> data.toArray(JAVA_BYTE)); }

    /** The elements, converted as by {@code astype}. */
    public short[] toShorts() { return read(DType.I16, data -> data.toArray(JAVA_SHORT)); }

    /** The elements, converted as by {@code astype}. */
    public int[] toInts() { return read(DType.I32, data -> data.toArray(JAVA_INT)); }

    /** The elements, converted as by {@code astype}. */
    public long[] toLongs() { return read(DType.I64, data -> data.toArray(JAVA_LONG)); }

    /** Whether each element is not zero. */
    public boolean[] toBooleans() {
        byte[] bytes = read(DType.BOOL, data -> data.toArray(JAVA_BYTE));
        boolean[] values = new boolean[bytes.length];
        for (int i = 0; i < bytes.length; i++)
            values[i] = bytes[i] != 0;
        return values;
    }

    /** The only element. */
    public double toDouble() { return item(JAVA_DOUBLE, C::weft_item_real, data -> data.get(JAVA_DOUBLE, 0)); }

    /** The only element. */
    public long toLong() { return item(JAVA_LONG, C::weft_item_int, data -> data.get(JAVA_LONG, 0)); }

    /** The only element. */
    public boolean toBoolean() { return item(JAVA_BOOLEAN, C::weft_item_bool, data -> data.get(JAVA_BOOLEAN, 0)); }

    /** The elements as nested rows, which computes them. */
    @Override
    public String toString() {
        return isClosed() ? "a closed array"
                          : Call.get(call -> Library.takeString(Call.check(weft_format(call.use(this)))));
    }

    private long bytes() { return Math.multiplyExact(size(), weft_dtype_size(dtype().code())); }

    private MemorySegment download(Call call) {
        MemorySegment array = call.use(this), data = call.arena().allocate(bytes(), Long.BYTES);
        Call.check(weft_to_host(array, data, data.byteSize()));
        return data;
    }

    private <T> T read(DType dtype, Function<MemorySegment, T> convert) {
        if (size() > Integer.MAX_VALUE - 8)
            throw new IllegalStateException(size() + " elements are too many for a Java array: use copyTo");
        try (NDArray converted = astype(dtype)) {
            return Call.get(call -> convert.apply(converted.download(call)));
        }
    }

    private <T> T item(ValueLayout layout, ToIntBiFunction<MemorySegment, MemorySegment> reader,
                       Function<MemorySegment, T> convert) {
        return Call.get(call -> {
            MemorySegment value = call.arena().allocate(layout);
            Call.check(reader.applyAsInt(call.use(this), value));
            return convert.apply(value);
        });
    }
}
