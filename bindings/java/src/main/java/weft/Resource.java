package weft;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;

/**
 * Owns something in the library. Any thread may close it, any number of times; calls that are using it finish first.
 * One that is never closed is freed after garbage collection, which knows nothing of how full a device is.
 */
public abstract class Resource implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    final Handle handle;
    private final Cleaner.Cleanable cleanable;

    Resource(Handle handle) {
        this.handle = handle;
        cleanable = CLEANER.register(this, () -> {
            if (!handle.isClosed())
                Background.unlessExiting(handle::close);
        });
    }

    /** The C handle, for {@link weft.ffi.C}. It is valid while this object is open and reachable. */
    public final MemorySegment handle() { return Call.get(call -> call.use(this)); }

    /** Whether it has been closed. */
    public final boolean isClosed() { return handle.isClosed(); }

    @Override
    public void close() {
        handle.close();
        cleanable.clean();
    }
}
