package weft;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static weft.ffi.C.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import weft.ffi.C;
import weft.ffi.Library;

/** One trip into the library, on one native thread: it converts arguments and results, and holds what they need. */
final class Call {
    private final Scope scope = Scope.innermost();
    private final List<Handle> held = new ArrayList<>(4);
    private List<MemorySegment> slots;
    private Arena arena;
    private int count;

    private Call() {}

    static <T> T get(Function<Call, T> body) {
        Call call = new Call();
        return Thread.currentThread().isVirtual() ? Carrier.pinned(() -> call.perform(body)) : call.perform(body);
    }

    static void run(Consumer<Call> body) {
        get(call -> {
            body.accept(call);
            return null;
        });
    }

    private <T> T perform(Function<Call, T> body) {
        MemorySegment earlier = null;
        try {
            if (scope != null && scope.device != null)
                earlier = weft_set_thread_device(scope.device.address);
            return body.apply(this);
        } finally {
            if (earlier != null)
                weft_set_thread_device(earlier);
            for (int i = 0; i < held.size(); i++)
                held.get(i).release();
            if (arena != null)
                arena.close();
        }
    }

    static void check(int status) {
        if (status != WEFT_OK)
            throw new WeftException(status, Library.string(weft_last_error()));
    }

    static MemorySegment check(MemorySegment result) {
        if (result.address() == 0)
            throw lastError();
        return result;
    }

    static WeftException lastError() {
        return new WeftException(weft_last_status(), Library.string(weft_last_error()));
    }

    /** Memory that lasts for the call, and starts as zeros. */
    Arena arena() {
        if (arena == null)
            arena = Arena.ofConfined();
        return arena;
    }

    MemorySegment use(Resource resource) {
        Handle handle = resource.handle;
        if (!held.contains(handle)) {
            handle.acquire();
            held.add(handle);
        }
        Reference.reachabilityFence(resource);
        return handle.address;
    }

    MemorySegment change(NDArray array) {
        MemorySegment address = use(array);
        array.handle.monopolize();
        return address;
    }

    MemorySegment scalar(long value) { return temporary(weft_scalar_int(value)); }

    MemorySegment scalar(double value) { return temporary(weft_scalar_real(value)); }

    private MemorySegment temporary(MemorySegment array) {
        Handle handle = new Handle("scalar", check(array), C::weft_release);
        handle.acquire();
        handle.close();
        held.add(handle);
        return array;
    }

    MemorySegment arrays(List<NDArray> arrays) {
        NDArray[] each = arrays.toArray(NDArray[] ::new);
        MemorySegment pointers = arena().allocate(ADDRESS, each.length);
        for (int i = 0; i < each.length; i++)
            pointers.setAtIndex(ADDRESS, i, use(each[i]));
        count = each.length;
        return pointers;
    }

    /** How many the last {@link #arrays} passed, even if another thread has changed the list since. */
    int count() { return count; }

    MemorySegment dims(long[] values) {
        MemorySegment dims = arena().allocate(weft_dims.LAYOUT);
        weft_dims.count(dims, values == Weft.ALL_AXES ? -1 : values.length);
        weft_dims.values(dims, arena.allocateFrom(JAVA_LONG, values));
        return dims;
    }

    static long[] longs(MemorySegment dims) {
        return Library.sized(weft_dims.values(dims), weft_dims.count(dims) * JAVA_LONG.byteSize()).toArray(JAVA_LONG);
    }

    MemorySegment text(String text) {
        if (text.indexOf('\0') >= 0)
            throw new IllegalArgumentException("text for Weft cannot hold the character NUL");
        return arena().allocateFrom(text);
    }

    /** The state of a stream, which like an array is changed by one thread at a time. */
    MemorySegment stream(RandomStream stream) {
        stream.state.acquire();
        held.add(stream.state);
        stream.state.monopolize();
        return stream.state.address;
    }

    static <E> int bits(Set<E> flags, ToIntFunction<E> code) {
        return flags.stream().mapToInt(code).reduce(0, (a, b) -> a | b);
    }

    /** Takes over a new array. It is first taken out of any scope that was opened in C. */
    NDArray array(MemorySegment result) { return new NDArray(weft_keep(check(result)), scope); }

    /** Room for a result, which {@link #result} then takes over, by the order in which the rooms were made. */
    MemorySegment slot() {
        if (slots == null)
            slots = new ArrayList<>();
        slots.add(arena().allocate(ADDRESS));
        return slots.getLast();
    }

    NDArray result(int slot) { return array(slots.get(slot).get(ADDRESS, 0)); }

    /** Takes over the `length` arrays that `function` writes. */
    List<NDArray> results(long length, ToIntFunction<MemorySegment> function) {
        MemorySegment room = arena().allocate(ADDRESS, length);
        check(function.applyAsInt(room));
        return room.elements(ADDRESS).map(each -> array(each.get(ADDRESS, 0))).toList();
    }
}
