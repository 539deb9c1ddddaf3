"""What weft doctor says about vendor libraries."""

import json
from pathlib import Path

from harness import BUILD, Case, library_path, main


class Libraries(Case):
    def doctor(self, *arguments: str, blas: object, status: int = 0, **variables: object) -> str:
        command = self.start(
            BUILD / "bin/weft", "doctor", *arguments, WEFT_BACKEND="cpu", WEFT_CPU_BLAS=blas, **variables
        )
        return self.finish(command, status)

    def test_without_a_blas_products_are_said_to_be_composed(self) -> None:
        self.assertRegex(
            self.doctor(blas="off"), "blas = off\n +so triangular solves, and products .* composed programs"
        )
        libraries = json.loads(self.doctor("--json", blas="off"))["libraries"]
        self.assertEqual([library["path"] for library in libraries if library["name"] == "CBLAS"], [None])

    def test_a_named_library_that_cannot_be_used_is_a_problem(self) -> None:
        self.assertIn("problem: cannot load CBLAS: libabsent.so: ", self.doctor(blas="libabsent.so", status=1))
        self.assertIn("libm.so.6 has no function cblas_sgemm", self.doctor(blas="libm.so.6", status=1))
        self.assertIn("itself runs on Weft", self.doctor(blas=f"{BUILD}/lib/libweft_cblas.so", status=1))

    def installed(self, name: str) -> Path:
        file = next(Path("/usr/lib").glob(f"*/{name}"), None)
        if not file:
            self.skipTest(f"Debian's {name} is not installed")
        return file

    def test_builds_with_64_bit_integers_are_refused_by_name(self) -> None:
        openblas = "openblas64-pthread/libopenblas64.so.0"
        for names in (openblas, openblas), ("blas64/libblas64.so.3", "lapack64/liblapack64.so.3"):
            blas, lapack = map(self.installed, names)
            report = self.doctor(blas=blas, status=1, WEFT_CPU_LAPACK=lapack)
            self.assertIn(f"problem: cannot load CBLAS: {blas} has 64-bit integers", report)
            self.assertIn(f"problem: cannot load LAPACK: {lapack} has 64-bit integers", report)

    def test_a_build_with_marked_names_is_refused_for_the_same_reason(self) -> None:
        marked = BUILD / "tests/cpu/libmarked_blas.so"
        report = self.doctor(blas=marked, status=1, WEFT_CPU_LAPACK=marked)
        self.assert_mentions(report, f"CBLAS: {marked} has 64-bit integers", f"LAPACK: {marked} has 64-bit integers")

    def test_the_search_passes_over_such_a_build_and_prefers_fedoras_threaded_one(self) -> None:
        builds = {"p": "openblas64-pthread/libopenblas64.so.0", "o": "openblas-openmp/libopenblas.so.0"}
        for mark, name in builds.items():
            (self.root / f"libopenblas{mark}.so.0").symlink_to(self.installed(name))
        command = self.start(BUILD / "bin/weft", "doctor", WEFT_BACKEND="cpu", LD_LIBRARY_PATH=library_path(self.root))
        chosen = self.root / "libopenblaso.so.0"
        self.assert_mentions(self.finish(command), f"CBLAS: {chosen}", f"LAPACK: {chosen}")

    def test_vkfft_is_said_to_be_in_the_opencl_plugin_or_left_out(self) -> None:
        report = json.loads(self.doctor("--json", blas="off"))
        if not any(backend["name"] == "opencl" and backend["devices"] for backend in report["backends"]):
            self.skipTest("there is no OpenCL device")
        plugin = BUILD / "lib/weft/weft-opencl.so"
        built_in = b"VkFFT_main" in plugin.read_bytes()
        said = f"VkFFT: {plugin}\n" if built_in else "libvkfft-dev)\n          so Fourier transforms are slower"
        self.assertIn(said, self.doctor(blas="off"))


if __name__ == "__main__":
    main()
