import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.Assert;
import weft.*;
import weft.ffi.Library;

/** What needs a JVM of its own. */
final class Child {
    static final String JAVA_HOME = System.getProperty("java.home");

    /** The output of a scene, which must end with status 0. */
    static String run(String scene, String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(JAVA_HOME + "/bin/java", "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1", "-Dweft.library=" + System.getProperty("weft.library")));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Child", scene));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes());
        Assert.assertEquals(output, 0, process.waitFor());
        return output;
    }

    public static void main(String[] arguments) {
        if (arguments[0].equals("exit")) {
            exitInTheMidstOfWork();
            return;
        }
        if (arguments[0].equals("older"))
            System.out.println(Library.has("weft_version"));
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Weft.version();
            } catch (UnsatisfiedLinkError failure) {
                System.out.println(failure.getMessage());
            }
        }
    }

    private static void exitInTheMidstOfWork() {
        Weft.onLog(LogLevel.TRACE, (_, _) -> {});
        Event.create().completion();
        NDArray x = NDArray.of(new float[] {1, 2});
        x.lock();
        System.out.println(x.add(x));
        for (int i = 0; i < 2000; i++)
            x.add(x).eval();
        x.add(x).evalAsync();
        Runtime.getRuntime().addShutdownHook(new Thread(x::close));
        System.gc();
    }
}
