package weft;

import java.lang.foreign.MemorySegment;
import java.util.ConcurrentModificationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A C handle, which is freed once: when it has been closed and no call uses it any more. */
final class Handle {
    private static final int CLOSED = 1 << 30, CHANGING = 1 << 29;

    final MemorySegment address;
    private final String kind;
    private final Consumer<MemorySegment> free;
    /** The two flags, plus the number of calls that use the handle. */
    private final AtomicInteger state = new AtomicInteger();

    Handle(String kind, MemorySegment address, Consumer<MemorySegment> free) {
        this.kind = kind;
        this.address = address;
        this.free = free;
    }

    void acquire() {
        int seen;
        do {
            seen = state.get();
            if ((seen & CLOSED) != 0)
                throw new IllegalStateException("this " + kind + " is closed");
            if ((seen & CHANGING) != 0)
                throw new ConcurrentModificationException("another thread is changing this " + kind);
        } while (!state.compareAndSet(seen, seen + 1));
    }

    /** Makes the caller, which has acquired the handle, its only user until it releases it. */
    void monopolize() {
        int seen;
        do {
            seen = state.get();
            if ((seen & (CHANGING - 1)) != 1)
                throw new ConcurrentModificationException("another thread is using this " + kind);
        } while (!state.compareAndSet(seen, seen | CHANGING));
    }

    void release() {
        if (state.updateAndGet(seen -> (seen & ~CHANGING) - 1) == CLOSED)
            free.accept(address);
    }

    void close() {
        if (state.getAndUpdate(seen -> seen | CLOSED) == 0)
            free.accept(address);
    }

    boolean isClosed() { return (state.get() & CLOSED) != 0; }
}
