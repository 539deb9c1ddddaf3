package weft;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static weft.ffi.C.*;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import weft.ffi.C;

/** A point in a device's queue, from {@link Device#record}, or a signal from the host. No scope owns it. */
public final class Event extends Resource {
    private final AtomicBoolean awaitsUser;

    Event(MemorySegment address, boolean user) {
        super(new Handle("event", Call.check(address), C::weft_event_release));
        awaitsUser = new AtomicBoolean(user);
    }

    /** A user event, which completes at {@link #complete} or when it is closed. */
    public static Event create() { return Call.get(_ -> new Event(weft_event_create(), true)); }

    /** Completes a user event, once. */
    public void complete() {
        Call.run(call -> Call.check(weft_event_complete(call.use(this))));
        awaitsUser.set(false);
    }

    /** Whether it has completed. Throws if the work before it failed. */
    public boolean isDone() {
        return Call.get(call -> {
            MemorySegment done = call.arena().allocate(JAVA_BOOLEAN);
            Call.check(weft_event_query(call.use(this), done));
            return done.get(JAVA_BOOLEAN, 0);
        });
    }

    /** Waits in the library. A virtual thread does better to join {@link #completion}, which frees its carrier. */
    public void await() { Call.run(call -> Call.check(weft_event_wait(call.use(this)))); }

    /**
     * Completes or fails with the event, even if that is closed first. It does so on a daemon thread, where dependent
     * actions may block, throw and call Weft.
     */
    public CompletableFuture<Void> completion() {
        Handle held = handle;
        held.acquire();
        Reference.reachabilityFence(this);
        return CompletableFuture.runAsync(() -> {
            try {
                Call.check(weft_event_wait(held.address));
            } finally {
                Background.unlessExiting(held::release);
            }
        }, Background.WAITERS).copy(); // To cancel the original would skip the release.
    }

    /** Waits for both events, and gives the time from an earlier one to this. */
    public Duration since(Event start) {
        return Call.get(call -> {
            MemorySegment seconds = call.arena().allocate(JAVA_DOUBLE);
            Call.check(weft_event_elapsed(call.use(start), call.use(this), seconds));
            return Duration.ofNanos(Math.round(seconds.get(JAVA_DOUBLE, 0) * 1e9));
        });
    }

    /** The {@code cl_event} or {@code CUevent}, which lasts as long as this does. */
    public MemorySegment driverEvent() { return Call.get(call -> Call.check(weft_event_native(call.use(this)))); }

    /** Frees the event. A user event completes first. */
    @Override
    public void close() {
        if (awaitsUser.getAndSet(false))
            Call.run(call -> weft_event_complete(call.use(this)));
        super.close();
    }
}
