package weft;

import static weft.ffi.C.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import weft.ffi.Library;

/** What runs beside the program's threads, and stopping it before the process ends. */
final class Background {
    private static final ThreadFactory THREADS = Thread.ofPlatform().daemon().name("weft-", 0).factory();
    private static final ReadWriteLock CLEANING = new ReentrantReadWriteLock();
    private static volatile boolean exiting, listening;
    private static volatile BiConsumer<LogLevel, String> logListener;
    private static volatile Consumer<String> errorListener;

    /** Waits in the JVM's own threads: a native thread that calls into a JVM which has just ended aborts it. */
    static final ExecutorService WAITERS = Executors.newCachedThreadPool(THREADS);

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(Background::stop, "weft-exit"));
        } catch (IllegalStateException alreadyExiting) {
            exiting = true;
        }
    }

    private Background() {}

    /** The library calls these while it holds locks, so they only pass the message on to one thread. */
    private static final class Stubs {
        static final ExecutorService MESSENGER = Executors.newSingleThreadExecutor(THREADS);
        static final MemorySegment LOG = weft_log_callback.allocate((level, message, _) -> {
            var listener = logListener;
            String text = Library.string(message);
            if (listener != null)
                MESSENGER.execute(() -> listener.accept(LogLevel.of(level), text));
        }, Arena.global());
        static final MemorySegment ERROR = weft_driver_error_callback.allocate((message, _) -> {
            var listener = errorListener;
            String text = Library.string(message);
            if (listener != null)
                MESSENGER.execute(() -> listener.accept(text));
        }, Arena.global());
    }

    static void onLog(LogLevel level, BiConsumer<LogLevel, String> listener) {
        unlessExiting(() -> {
            logListener = listener;
            weft_set_log_callback(level.code(), listener == null ? MemorySegment.NULL : Stubs.LOG, MemorySegment.NULL);
            listening = true;
        });
    }

    static void onDriverError(Consumer<String> listener) {
        unlessExiting(() -> {
            errorListener = listener;
            weft_set_driver_error_callback(listener == null ? MemorySegment.NULL : Stubs.ERROR, MemorySegment.NULL);
            listening = true;
        });
    }

    /** A driver must not be called while the process ends. */
    static void unlessExiting(Runnable work) {
        CLEANING.readLock().lock();
        try {
            if (!exiting)
                work.run();
        } finally {
            CLEANING.readLock().unlock();
        }
    }

    private static void stop() {
        exiting = true;
        try {
            // A release that is under way may be waiting for an event that nobody will complete.
            if (CLEANING.writeLock().tryLock(2, TimeUnit.SECONDS))
                CLEANING.writeLock().unlock();
            if (listening) {
                weft_set_log_callback(WEFT_LOG_OFF, MemorySegment.NULL, MemorySegment.NULL);
                weft_set_driver_error_callback(MemorySegment.NULL, MemorySegment.NULL);
                Stubs.MESSENGER.submit(() -> {}).get(2, TimeUnit.SECONDS);
            }
        } catch (InterruptedException | ExecutionException | TimeoutException ignored) {
            // The process ends all the same.
        }
    }
}
