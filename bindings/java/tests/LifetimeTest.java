import static org.junit.Assert.*;

import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import weft.*;
import weft.ffi.C;
import weft.ffi.Library;

public final class LifetimeTest {
    @Rule public final Timeout timeout = Timeout.seconds(120);

    @Test
    public void scopesCloseAllButWhatIsKept() {
        NDArray kept, dropped, inner;
        try (var _ = Scope.open()) {
            dropped = NDArray.of(new int[] {1});
            kept = dropped.add(1).keep();
            Scope.open();
            inner = dropped.add(2);
        }
        assertTrue(dropped.isClosed() && inner.isClosed());
        assertEquals(2, kept.toLong());
        kept.close();
        kept.close();
        assertThrows(IllegalStateException.class, () -> kept.add(1));
        assertThrows(IllegalStateException.class, kept::handle);
    }

    @Test
    public void onlyItsThreadClosesAScope() {
        try (Scope scope = Scope.open()) {
            var failure = assertThrows(ExecutionException.class, CompletableFuture.runAsync(scope::close)::get);
            assertEquals(WrongThreadException.class, failure.getCause().getClass());
        }
    }

    @Test
    public void theCollectorFreesWhatIsForgotten() throws InterruptedException {
        try (Device device = Device.open("cpu", 0)) {
            NDArray forgotten;
            try (var _ = Scope.on(device)) {
                forgotten = NDArray.of(new float[100000]).keep();
            }
            assertTrue(device.stats().bytesInUse() >= 400000 && !forgotten.isClosed());
            forgotten = null;
            while (device.stats().bytesInUse() > 0) {
                System.gc();
                Thread.sleep(10);
            }
        }
    }

    @Test
    public void aDeviceOutlivesItsOwnerAndItsArray() {
        Device found;
        try (Device device = Device.open("cpu", 0); var _ = Scope.on(device)) {
            found = NDArray.of(new int[] {1}).device();
            assertEquals(device, found);
            assertNotEquals(Device.get("cpu"), Device.current());
        }
        try (found; var _ = Scope.on(found)) {
            assertEquals(3, NDArray.of(new int[] {1, 2}).sum().toLong());
        }
        assertThrows(IllegalStateException.class, found::sync);
    }

    @Test
    public void closingOrChangingUnderAReaderIsAnException() throws Exception {
        try (var threads = Executors.newSingleThreadExecutor()) {
            for (int round = 0; round < 50; round++) {
                NDArray x = NDArray.of(new float[50000]);
                var started = new CompletableFuture<Void>();
                Future<?> reader = threads.submit(() -> {
                    while (true) {
                        try (var _ = Scope.open()) {
                            assertEquals(0, x.sum().toDouble(), 0);
                        } catch (ConcurrentModificationException whileItChanges) {
                            Thread.yield();
                        } finally {
                            started.complete(null);
                        }
                    }
                });
                started.join();
                try (x; NDArray other = NDArray.of(new float[7])) {
                    x.set(other);
                } catch (ConcurrentModificationException whileItIsRead) {
                    assertTrue(x.isClosed());
                }
                assertEquals("this array is closed",
                             assertThrows(ExecutionException.class, reader::get).getCause().getMessage());
            }
        }
    }

    @Test
    public void virtualThreadsKeepTheirOwnScopesDevicesAndErrors() throws Exception {
        List<Future<?>> tasks = new ArrayList<>();
        try (Device own = Device.open("cpu", 0); var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 200; i++) {
                int length = i + 3;
                Device device = i % 2 == 0 ? own : Device.get("cpu");
                tasks.add(threads.submit(() -> {
                    try (var _ = Scope.on(device)) {
                        NDArray x = Ops.ones(DType.I32, length);
                        Thread.sleep(1);
                        assertEquals(device, Device.current());
                        var failure = assertThrows(WeftException.class, () -> x.add(Ops.ones(DType.I32, 2)));
                        assertTrue(failure.getMessage().contains("(" + length + ",)"));
                        assertTrue(Weft.pinned(() -> {
                            C.weft_extent(x.handle(), length);
                            LockSupport.parkNanos(100000);
                            return Library.string(C.weft_last_error()).contains("axis " + length + " ");
                        }));
                        assertEquals(length, x.sum().toLong());
                    }
                    return null;
                }));
            }
            for (Future<?> task : tasks)
                task.get();
        }
    }

    @Test
    public void closingAUserEventCompletesItsFuture() {
        CompletableFuture<Void> completion;
        try (Event event = Event.create()) {
            completion = event.completion();
            assertFalse(event.isDone() || completion.isDone());
        }
        completion.join();
    }

    @Test
    public void aLogListenerMayCallWeft() throws Exception {
        var heard = new CompletableFuture<Long>();
        try (NDArray x = NDArray.of(new int[] {1, 2}); var _ = Scope.open()) {
            Weft.onLog(LogLevel.TRACE, (_, _) -> {
                Weft.onLog(LogLevel.OFF, null);
                if (!heard.isDone())
                    heard.complete(x.sum().toLong());
            });
            x.mul(x).eval();
            assertEquals(3, (long)heard.get(60, TimeUnit.SECONDS));
        }
    }
}
