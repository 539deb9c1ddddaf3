package weft;

import static weft.ffi.C.*;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** One item of a subscript, as in NumPy: {@code x[1, 2:5, None]} is {@code x.slice(at(1), range(2, 5), NEW_AXIS)}. */
public final class Index {
    /** As a start or stop: that end of the axis. */
    public static final long OPEN = WEFT_OPEN;
    /** A whole axis. */
    public static final Index ALL = range(OPEN, OPEN);
    /** A new axis of extent 1. */
    public static final Index NEW_AXIS = new Index(WEFT_INDEX_NEW_AXIS, 0, 0, 0, null);
    /** As many whole axes as are left over. */
    public static final Index ELLIPSIS = new Index(WEFT_INDEX_ELLIPSIS, 0, 0, 0, null);

    private final int kind;
    private final long start, stop, step;
    private final NDArray array;

    private Index(int kind, long start, long stop, long step, NDArray array) {
        this.kind = kind;
        this.start = start;
        this.stop = stop;
        this.step = step;
        this.array = array;
    }

    /** One position; the axis goes away. */
    public static Index at(long position) { return new Index(WEFT_INDEX_AT, position, 0, 0, null); }

    /** The positions from {@code start} up to but without {@code stop}. */
    public static Index range(long start, long stop) { return range(start, stop, 1); }

    /** The same in steps, which may be negative. */
    public static Index range(long start, long stop, long step) {
        return new Index(WEFT_INDEX_RANGE, start, stop, step, null);
    }

    /** Integer positions, or a bool mask. */
    public static Index by(NDArray array) {
        return new Index(WEFT_INDEX_ARRAY, 0, 0, 0, Objects.requireNonNull(array));
    }

    static MemorySegment subscript(Call call, Index[] indices) {
        MemorySegment items = weft_index.create(call.arena(), indices.length);
        for (int i = 0; i < indices.length; i++) {
            Index index = indices[i];
            MemorySegment item = items.asSlice(i * weft_index.LAYOUT.byteSize());
            weft_index.kind(item, index.kind);
            weft_index.start(item, index.start);
            weft_index.stop(item, index.stop);
            weft_index.step(item, index.step);
            if (index.array != null)
                weft_index.array(item, call.use(index.array));
        }
        MemorySegment subscript = weft_subscript.create(call.arena());
        weft_subscript.count(subscript, indices.length);
        weft_subscript.items(subscript, items);
        return subscript;
    }
}
