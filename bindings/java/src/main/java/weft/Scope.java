package weft;

import java.util.ArrayList;
import java.util.List;

/**
 * Owns the arrays that its thread makes until it is closed. Scopes nest, and belong to a Java thread, virtual or not.
 *
 * {@snippet :
 * try (var _ = Scope.open()) {
 *     x.set(x.mul(2).add(1)); // x outlives the scope, and the two results do not
 * }
 * }
 */
public final class Scope implements AutoCloseable {
    private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

    /** Where arrays are created, or null for the default. */
    final Handle device;
    private final Scope outer = INNERMOST.get();
    private final Thread thread = Thread.currentThread();
    private final List<NDArray> arrays = new ArrayList<>();
    private final boolean holdsDevice;
    private int sweepAt = 64;
    private boolean closed;

    private Scope(Handle own) {
        holdsDevice = own != null;
        if (holdsDevice)
            own.acquire();
        device = holdsDevice || outer == null ? own : outer.device;
        INNERMOST.set(this);
    }

    /** Opens a scope. */
    public static Scope open() { return new Scope(null); }

    /** Opens a scope in which this thread creates arrays on a device. */
    public static Scope on(Device device) {
        return Call.get(call -> {
            call.use(device);
            return new Scope(device.handle);
        });
    }

    static Scope innermost() { return INNERMOST.get(); }

    void add(NDArray array) {
        if (arrays.size() == sweepAt) { // A long scope must not collect arrays that have left it.
            arrays.removeIf(each -> each.kept || each.isClosed());
            sweepAt = 2 * arrays.size() + 64;
        }
        arrays.add(array);
    }

    /** Closes its arrays, and any scope still open inside it. Only its own thread may. */
    @Override
    public void close() {
        if (Thread.currentThread() != thread)
            throw new WrongThreadException("this scope belongs to " + thread);
        while (!closed)
            INNERMOST.get().end();
    }

    private void end() {
        closed = true;
        INNERMOST.set(outer);
        for (int i = arrays.size() - 1; i >= 0; i--)
            if (!arrays.get(i).kept)
                arrays.get(i).close();
        arrays.clear();
        if (holdsDevice)
            device.release();
    }
}
