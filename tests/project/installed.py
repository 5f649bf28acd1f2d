"""Each way to install leaves something that works without the source."""

import os
import re
import shutil
import sys
from pathlib import Path

import support
from support import BUILD, ROOT, run

OUTSIDE = ROOT / "tests/project/outside"
BUILD_SECONDS = 800


def flags(*arguments, **options):
    return run("pkg-config", *arguments, "gstreamer-cudadetect-1.0", **options).stdout.split()


class Installed(support.InFolder):
    def need(self, *programs):
        if not all(map(shutil.which, programs)) or not (ROOT / ".git").exists():
            support.skip(f"this needs a git checkout, {' and '.join(programs)}")

    def check(self, root):
        """Checks an installation under this folder, and returns its environment."""
        [plugin] = root.glob("**/gstreamer-1.0/libgstcudadetect.so")
        [description] = root.glob("**/gstreamer-cudadetect-1.0.pc")
        [headers] = root.glob("**/include/gstreamer-1.0")
        environment = {
            **os.environ, "GST_PLUGIN_PATH": str(plugin.parent), "GST_REGISTRY": "registry.bin",
            "PKG_CONFIG_PATH": f"{description.parent}:{os.environ.get('PKG_CONFIG_PATH', '')}"}
        shutil.copy(os.environ["GST_REGISTRY"], "registry.bin")
        moved = f"--define-variable=prefix={headers.parents[1]}"

        symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", plugin)
        self.assertEqual(symbols.stdout.split(),
                         ["gst_plugin_cudadetect_get_desc", "gst_plugin_cudadetect_register"])
        self.assertEqual(sorted(path.name for path in headers.glob("gst/cudadetect/*")),
                         sorted(path.name for path in ROOT.glob("include/gst/cudadetect/*.h")))
        self.assertIn(f"-I{headers}", flags("--cflags", moved, env=environment))

        run("cc", OUTSIDE / "outside.c", "-o", "outside", f"-I{headers}",
            *flags("--cflags", "--libs", env=environment), *os.environ.get("LDFLAGS", "").split())
        self.assertIn("face\n", run("./outside", env=environment).stdout)
        self.assertIn(str(plugin), run("gst-inspect-1.0", "cudahaar", env=environment).stdout)
        return environment

    def test_meson_install(self):
        root = self.folder / "root"
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
        environment = self.check(root)

        for header in root.glob("**/gst/cudadetect/*.h"):
            Path("alone.c").write_text(f"#include <gst/cudadetect/{header.name}>\n")
            for compiler in filter(shutil.which, ("cc", "c++")):
                run(compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "alone.c",
                    f"-I{header.parents[2]}", *flags("--cflags", env=environment))

    def test_subproject_from_git(self):
        self.need("git")
        shutil.copytree(OUTSIDE, "source")
        Path("source/subprojects").mkdir()
        Path("source/subprojects/gst-cudadetect.wrap").write_text(
            f"[wrap-git]\nurl = file://{ROOT}\nrevision = HEAD\n"
            "[provide]\ndependency_names = gstreamer-cudadetect-1.0\n")
        root = self.folder / "root"
        run("meson", "setup", "source/build", "source", f"--prefix={root}", "--buildtype=plain",
            "--force-fallback-for=gst-cudadetect", "-Dgst-cudadetect:cuda=disabled")
        run("meson", "install", "-C", "source/build", timeout=BUILD_SECONDS)
        shutil.rmtree("source")
        self.assertIn("face\n", run(root / "bin/outside", env=self.check(root)).stdout)

    def test_debian_packages(self):
        self.need("git", "dh")
        run("git", "clone", f"file://{ROOT}", "source")
        packages = run("source/tools/build-deb", "-Dcuda=disabled", timeout=BUILD_SECONDS,
                       env={**os.environ, "DEB_BUILD_OPTIONS": "noopt nostrip"}).stdout.split()
        self.assertEqual(len(packages), 2)
        for package in packages:
            run("dpkg-deb", "--extract", package, "root")
        shutil.rmtree("source")
        environment = self.check(self.folder / "root")

        Path("list").write_text("[camera a]\nuri=video.avi\ndetector=cudahaar\n")
        self.assertIn('"face"', run("root/usr/bin/cudadetect-site", "list", env=environment).stdout)
        self.assertIn("(face)",
                      run("root/usr/bin/cudadetect-redact", "video.avi", env=environment).stdout)

        manual = self.folder / "root/usr/share/doc/gstreamer1.0-cudadetect"
        run(sys.executable, ROOT / "tests/project/links.py", manual)
        run("cp", "-rL", manual / "pipelines", ".")
        recipes = (manual / "docs/recipes.md").read_text("utf-8")
        for script in re.findall(r"^\| `([\w.-]+) ", recipes, re.MULTILINE):
            self.assertTrue(os.access(f"pipelines/{script}", os.X_OK), script)
        run("root/usr/bin/cudadetect-site", "--check", "pipelines/cameras.ini", env=environment)


if __name__ == "__main__":
    support.main()
