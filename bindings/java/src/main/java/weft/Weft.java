package weft;

import static weft.ffi.C.*;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import weft.ffi.Library;

/** Settings, the log, and calls on several arrays at once. */
public final class Weft {
    /** In place of a list of axes: every axis. Only this very object means that. */
    public static final long[] ALL_AXES = {};
    /** In place of one axis, where a method says so: work on the flattened array. */
    public static final int FLAT = WEFT_FLAT;

    private Weft() {}

    /** The version of the library that is loaded. */
    public static String version() { return Library.string(weft_version()); }

    /** Overrides a setting, or stops doing so if the value is empty. A device reads its settings when it is opened. */
    public static void configure(String section, String key, String value) {
        Call.run(call -> Call.check(weft_configure(call.text(section), call.text(key), call.text(value))));
    }

    /** The value in force, or "". */
    public static String setting(String section, String key) {
        return Call.get(call -> Library.string(Call.check(weft_setting(call.text(section), call.text(key)))));
    }

    /** Queues the work for arrays together, so that they can share kernels. Does not wait. */
    public static void eval(NDArray... arrays) {
        Call.run(call -> Call.check(weft_eval_many(call.arrays(List.of(arrays)), arrays.length)));
    }

    /** Each of the arrays at their common shape. */
    public static List<NDArray> broadcastArrays(NDArray... arrays) {
        return Call.get(call -> {
            MemorySegment list = call.arrays(List.of(arrays));
            return call.results(arrays.length, room -> weft_broadcast_arrays(list, arrays.length, room));
        });
    }

    /** Coordinate grids for vectors. With {@code cartesian}, the first two axes are swapped. */
    public static List<NDArray> meshgrid(boolean cartesian, NDArray... vectors) {
        return Call.get(call -> {
            MemorySegment list = call.arrays(List.of(vectors));
            return call.results(vectors.length, room -> weft_meshgrid(list, vectors.length, cartesian, room));
        });
    }

    /** Sends the log up to a level to a listener, in order, on a daemon thread. Null undoes that. */
    public static void onLog(LogLevel level, BiConsumer<LogLevel, String> listener) {
        Background.onLog(level, listener);
    }

    /** Sends each failure of a driver to a listener on that thread, also those outside any call. Null undoes that. */
    public static void onDriverError(Consumer<String> listener) { Background.onDriverError(listener); }

    /**
     * Runs work on one native thread, with the device of the current {@link Scope}. On a virtual thread, calls to
     * {@link weft.ffi.C} need this wherever they rely on C's scopes, last error or thread device.
     */
    public static <T> T pinned(Supplier<T> work) { return Call.get(_ -> work.get()); }

    /** Throws the last error unless a status from {@link weft.ffi.C} is {@code WEFT_OK}. */
    public static void check(int status) { Call.check(status); }
}
