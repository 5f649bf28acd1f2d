"""A redacted photograph keeps its format, stands upright and carries nothing else."""

import base64
import os
import re
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import redacting
from redacting import FACE, FAR, ffmpeg, portrait, redact

# From the upright picture to the one that is stored with each EXIF value.
STORED = {
    1: lambda p: p, 2: np.fliplr, 3: lambda p: np.rot90(p, 2), 4: np.flipud,
    5: lambda p: p.swapaxes(0, 1), 6: np.rot90, 7: lambda p: np.rot90(p, 2).swapaxes(0, 1),
    8: lambda p: np.rot90(p, -1)}


def encode(extension, picture, *parameters):
    return cv2.imencode(extension, np.ascontiguousarray(picture), parameters)[1].tobytes()


def decode(data, flags=cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION):
    return cv2.imdecode(np.frombuffer(data, np.uint8), flags)


def exif(orientation):
    return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)


def with_segment(jpeg, marker, data):
    return jpeg[:2] + struct.pack(">BBH", 0xff, marker, len(data) + 2) + data + jpeg[2:]


def with_chunk(png, kind, data):
    chunk = struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return png[:33] + chunk + png[33:]


class Photos(redacting.InFolder):
    def redact_all(self, files, *options):
        os.makedirs("in", exist_ok=True)
        for name, data in files.items():
            Path("in", name).write_bytes(data)
        redact("--mode", "fill", *options, "in", "-o", "out")
        return {name: Path("out", name).read_bytes() for name in os.listdir("in")}

    def test_every_orientation_comes_out_upright(self):
        upright, files = portrait()[:119, :159], {}
        for value, store in STORED.items():
            files[f"{value}.jpg"] = with_segment(
                encode(".jpg", store(upright)), 0xe1, b"Exif\0\0" + exif(value))
            files[f"{value}.png"] = with_chunk(encode(".png", store(upright)), b"eXIf", exif(value))
            self.assertLess(cv2.absdiff(decode(files[f"{value}.jpg"], 1), upright).mean(), 4)
        for name, data in self.redact_all(files).items():
            with self.subTest(name):
                self.assertEqual(data[:3], files[name][:3])
                self.assertNotIn(b"MM\0*", data)
                self.assert_filled(decode(data), upright, 0 if name.endswith("png") else 3)

    def test_faces_on_their_side_are_found_without_a_tag(self):
        files = {f"{turns}.png": encode(".png", np.rot90(portrait(), turns)) for turns in (1, 2, 3)}
        for name, data in self.redact_all(files).items():
            upright = np.rot90(decode(data), -int(name[0]))
            self.assertEqual(upright[FACE].max(), 0)
            self.assertGreater((upright == portrait()).mean(), 0.3)

    def test_only_the_colour_profile_survives(self):
        small = encode(".jpg", portrait()[::2, ::2])
        profile = b"\0" * 16 + b"RGB the colour profile"
        jpeg = encode(".jpg", portrait())
        for marker, data in ((0xe1, b"Exif\0\0" + exif(1) + b"SECRET" + small), (0xfe, b"SECRET"),
                             (0xe1, b"http://ns.adobe.com/xap/1.0/\0SECRET"),
                             (0xe2, b"ICC_PROFILE\0\1\1" + profile)):
            jpeg = with_segment(jpeg, marker, data)
        png = with_chunk(encode(".png", portrait()), b"tEXt", b"Comment\0SECRET")
        outputs = self.redact_all({"a.jpg": jpeg + small + b"SECRET", "b.png": png + small})
        for data in outputs.values():
            self.assertNotIn(b"SECRET", data)
            self.assert_filled(decode(data))
        self.assertEqual(outputs["a.jpg"].count(b"\xff\xd8\xff"), 1)
        self.assertIn(profile, outputs["a.jpg"])
        self.assertTrue(outputs["b.png"].endswith(b"IEND\xaeB`\x82"))

    def test_png_keeps_its_depth_and_every_other_pixel(self):
        os.mkdir("in")
        formats = "rgb48be", "rgba64be", "rgba", "gray", "gray16be", "ya8", "ya16be", "pal8"
        ffmpeg("-i face.png " + " ".join(f"-pix_fmt {name} in/{name}.png" for name in formats))
        noise = np.random.default_rng(1).integers(0, 256, portrait().shape, np.uint16)
        files = {"deep.png": encode(".png", portrait().astype(np.uint16) * 256 + noise)}
        for name, data in self.redact_all(files).items():
            with self.subTest(name):
                old, new = (decode(each, cv2.IMREAD_UNCHANGED)
                            for each in (Path("in", name).read_bytes(), data))
                self.assertEqual((new.shape, new.dtype), (old.shape, old.dtype))
                self.assertTrue(np.array_equal(new[FAR], old[FAR]))
                self.assertEqual(decode(data)[FACE].max(), 0)

    def test_a_face_does_not_stay_in_the_alpha_channel(self):
        picture = np.dstack([portrait(), cv2.cvtColor(portrait(), cv2.COLOR_BGR2GRAY)])
        [data] = self.redact_all({"a.png": encode(".png", picture)}).values()
        hidden = decode(data, cv2.IMREAD_UNCHANGED)
        self.assertEqual(np.ptp(hidden[FACE][..., 3]), 0)
        self.assertTrue(np.array_equal(hidden[FAR], picture[FAR]))

    def test_tiny_and_oversized_pictures(self):
        dot = np.full((1, 1, 3), 77, np.uint8)
        [data] = self.redact_all({"dot.png": encode(".png", dot)}).values()
        self.assertTrue(np.array_equal(decode(data), dot))
        cv2.imwrite("wide.png", np.zeros((2, 16385), np.uint8))
        self.assertIn("limit of 16384", redact("wide.png", status=1))

    def test_kinds_of_jpeg(self):
        gray = cv2.cvtColor(portrait(), cv2.COLOR_BGR2GRAY)
        files = {"progressive.JPEG": encode(".jpg", portrait(), cv2.IMWRITE_JPEG_PROGRESSIVE, 1),
                 "restarts.jpg": encode(".jpg", portrait(), cv2.IMWRITE_JPEG_RST_INTERVAL, 2),
                 "gray.jpg": encode(".jpg", gray), "misnamed.png": encode(".jpg", portrait())}
        for name, data in self.redact_all(files).items():
            with self.subTest(name):
                self.assertEqual(data[:2], b"\xff\xd8")
                self.assert_filled(decode(data), decode(files[name]), 2)

    def test_a_cover_stays_in_its_photograph_and_the_report_shows_it(self):
        blank = np.full_like(portrait(), 128)
        files = {"a.png": encode(".png", portrait()), "b.png": encode(".png", blank)}
        outputs = self.redact_all(files, "--report", "out/report.html")
        self.assertTrue(np.array_equal(decode(outputs["b.png"]), blank))
        page = Path("out/report.html").read_text("utf-8")
        first, _ = re.findall(r'base64,([^"]+)"', page)
        self.assert_filled(decode(base64.b64decode(first)))
        self.assertIn("b.png: NOTHING FOUND", page)

    def test_modes_and_models(self):
        sharp = cv2.Laplacian(portrait(), cv2.CV_32F)[FACE].std()
        redact("face.png")
        self.assertLess(cv2.Laplacian(cv2.imread("face.redacted.png"), cv2.CV_32F)[FACE].std(),
                        sharp / 4)
        redact("--mode", "pixelate", "face.png", "-o", "blocks.png")
        blocks = cv2.imread("blocks.png")[FACE].reshape(-1, 3)
        self.assertIn(len(np.unique(blocks, axis=0)), range(2, 64))
        self.assertIn("NOTHING FOUND", redact("--min-confidence=0.99", "face.png", "-o", "no.png"))

        redact("--mode", "fill", "--model", "haarcascade_frontalface_default", "face.png",
               "-o", "haar.jpg")
        self.assertEqual(Path("haar.jpg").read_bytes()[:2], b"\xff\xd8")
        self.assert_filled(cv2.imread("haar.jpg"))
        self.assertIn("person", redact("--model", "haarcascade_frontalface_default", "--labels",
                                       "person", "face.png", "-o", "wrong.png", status=1))
        self.assertFalse(Path("wrong.png").exists())


if __name__ == "__main__":
    redacting.main()
