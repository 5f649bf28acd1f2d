"""A redacted video differs from its source in the faces, and in what could betray them."""

import base64
import os
import re
from pathlib import Path

import cv2
import numpy as np
import redacting
from redacting import FACE, FAR, ROOT, ffmpeg, frames_of, portrait, probe, redact, run

STILL = "-loop 1 -r 10 -t 0.8 -i face.png"
TONE = "-f lavfi -i sine=d=0.8"
H264 = "-c:v libx264 -pix_fmt yuv420p"
HEVC = "-c:v libx265 -x265-params log-level=none"
UNEVEN = r"-vf select=not(eq(n\\,2)+eq(n\\,3)+eq(n\\,6)) -vsync vfr"
KEPT = ("codec_name", "codec_type", "width", "height", "pix_fmt", "color_transfer", "time_base",
        "sample_aspect_ratio", "start_time", "sample_rate", "channels", "side_data_list")


def pick(items, *keys):
    return [[item.get(key) for key in keys] for item in items]


class Videos(redacting.InFolder):
    def assert_alike(self, source, copy):
        before, after = probe(source), probe(copy)
        self.assertEqual(after["format"]["format_name"], before["format"]["format_name"])
        self.assertEqual(after["format"].get("tags", {}).get("major_brand"),
                         before["format"].get("tags", {}).get("major_brand"))
        # MPEG-TS states no length, so ffprobe estimates one.
        if before["format"]["format_name"] != "mpegts":
            self.assertAlmostEqual(float(after["format"]["duration"]),
                                   float(before["format"]["duration"]), delta=0.002)
        self.assertEqual(pick(after["streams"], *KEPT), pick(before["streams"], *KEPT))
        for old, new in zip(before["streams"], after["streams"]):
            self.assertGreater(len(old["frames"]), 3)
            self.assertEqual(pick(new["frames"], "best_effort_timestamp", "nb_samples"),
                             pick(old["frames"], "best_effort_timestamp", "nb_samples"))
            self.assertEqual(new.get("tags", {}).get("language"),
                             old.get("tags", {}).get("language"))
            if old["codec_type"] == "audio":
                keys = "pts", "duration", "data_hash"
                self.assertEqual(pick(new["packets"], *keys), pick(old["packets"], *keys))

    def assert_all_filled(self, path, count):
        frames = frames_of(path)
        self.assertEqual(len(frames), count)
        for frame in frames:
            self.assert_filled(frame)

    def test_frames_timestamps_and_audio_are_kept(self):
        kinds = {
            "uneven.mp4": f"{H264} {UNEVEN}",
            "two-tracks.mov": f"{H264} -map 0 -map 1 -map 1 -c:a:1 pcm_s16le "
                              "-metadata:s:a:1 language=deu",
            "ten-bit.mp4": f"{HEVC} -pix_fmt yuv420p10le -color_trc arib-std-b67",
            "hevc.mov": f"{HEVC} -pix_fmt yuv420p -tag:v hvc1 {UNEVEN}",
            "late.mp4": f"{H264} -vf setpts=PTS+3 -r 30000/1001 -vsync vfr",
            "full-range.mkv": "-c:v libx264 -pix_fmt yuvj422p -vf setsar=4/3 -c:a aac",
            "vp9.webm": f"-pix_fmt yuv420p -cpu-used 5 -c:a libopus {UNEVEN}",
            "vp8.webm": "-c:v libvpx -pix_fmt yuv420p -c:a libvorbis",
            "old.avi": "-c:v mpeg4 -q:v 2 -c:a libmp3lame",
            "broadcast.ts": f"{H264} -c:a aac",
        }
        os.mkdir("in")
        ffmpeg(f"{STILL} {TONE} " + " ".join(f"{how} in/{name}" for name, how in kinds.items()))
        # A cut without encoding leaves an edit list that skips frames.
        ffmpeg("-ss 0.25 -i in/two-tracks.mov -c copy in/trimmed.mp4")
        redact("--mode", "fill", "in", "-o", "out")
        for name in os.listdir("in"):
            with self.subTest(name):
                self.assert_alike(f"in/{name}", f"out/{name}")
                for frame in frames_of(f"out/{name}"):
                    self.assert_filled(frame)

    def test_odd_sizes_and_animated_png(self):
        ffmpeg(f"{STILL} -vf crop=159:119:0:0 -pix_fmt yuv420p -cpu-used 5 odd.webm -f apng a.png")
        redact("--mode", "fill", "odd.webm", "a.png")
        self.assert_all_filled("a.redacted.png", 8)
        for frame in frames_of("odd.redacted.webm", (159, 119)):
            self.assert_filled(frame, portrait()[:119, :159])

    def make_phone_video(self):
        ffmpeg(f"{STILL} {TONE} -vf transpose=clock {H264} untagged.mp4")
        ffmpeg("-i untagged.mp4 -c copy -metadata:s:v rotate=90 phone.mp4")
        if "side_data_list" not in probe("phone.mp4")["streams"][0]:
            ffmpeg("-display_rotation 90 -i untagged.mp4 -c copy phone.mp4")

    def test_sideways_video_with_and_without_its_tag(self):
        self.make_phone_video()
        redact("--mode", "fill", "phone.mp4", "untagged.mp4")
        self.assert_alike("phone.mp4", "phone.redacted.mp4")
        self.assert_all_filled("phone.redacted.mp4", 8)
        for frame in frames_of("untagged.redacted.mp4", (120, 160)):
            self.assert_filled(np.rot90(frame))

    def test_hide_writes_upright_webm_with_audio_or_keeps_the_last(self):
        hide = ROOT / "pipelines/hide"
        self.make_phone_video()
        Path("hidden.webm").write_text("the last output")
        Path("junk.mp4").write_text("no video")
        run(hide, "junk.mp4", status=1)
        self.assertEqual(Path("hidden.webm").read_text(), "the last output")

        text = run(hide, "/dev/stdin", input=Path("phone.mp4").read_bytes()).text
        self.assertRegex(text, "(?s)video is vp9.*audio is opus")
        video, audio = probe("hidden.webm")["streams"]
        self.assertEqual((video["width"], len(video["frames"])), (160, 8))
        self.assertAlmostEqual(sum(frame["nb_samples"] for frame in audio["frames"]) / 48000, 0.8,
                               delta=0.05)
        sharp = cv2.Laplacian(portrait(), cv2.CV_32F)[FACE].std()
        for frame in frames_of("hidden.webm"):
            self.assertLess(cv2.Laplacian(frame, cv2.CV_32F)[FACE].std(), sharp / 4)
            self.assertLess(cv2.absdiff(frame[FAR], portrait()[FAR]).mean(), 6)

        run(hide, "phone.mp4", "named.mp4")
        self.assert_alike("phone.mp4", "named.mp4")

    def test_only_one_video_and_the_audio_survive(self):
        Path("place.srt").write_text("1\n00:00:00,000 --> 00:00:00,500\nSECRET 48.85 N\n")
        Path("chapters").write_text(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\n"
                                    "title=SECRET\n")
        tracks = (f"-map 0 -map 1 -map 0 -map 2 {H264} -map_chapters 3 -metadata title=SECRET "
                  "-metadata location=+48.8500+002.2900/ -metadata:s title=SECRET "
                  "-metadata:s handler_name=SECRET "
                  "-bsf:v:0 h264_metadata=sei_user_data=086f3693b7b34f2c965321492feee5b8+SECRET")
        ffmpeg(f"{STILL} {TONE} -i place.srt -i chapters -i face.png "
               f"{tracks} -c:s mov_text -map 4 -c:v:2 copy -disposition:v:2 attached_pic a.mp4 "
               f"{tracks} -attach face.png -metadata:s:t mimetype=image/png b.mkv")
        text = redact("a.mp4", "b.mkv")
        for left_out in ("a further video", "subtitles", "a cover picture"):
            self.assertEqual(text.count(left_out), 2, text)
        for source, copy in (("a.mp4", "a.redacted.mp4"), ("b.mkv", "b.redacted.mkv")):
            found = probe(copy)
            self.assertEqual(pick(found["streams"], "codec_type"), [["video"], ["audio"]])
            self.assertEqual(found["chapters"], [])
            self.assertIn("48.85", str(probe(source)))
            self.assertNotIn("48.85", str(found))
            for trace in (b"SECRET", b"\x89PNG"):
                self.assertIn(trace, Path(source).read_bytes())
                self.assertNotIn(trace, Path(copy).read_bytes())

    def test_joined_recordings_of_two_sizes(self):
        ffmpeg(f"-loop 1 -r 5 -t 1.6 -i face.png {H264} one.ts -vf scale=240:180 {H264} two.ts")
        Path("both.ts").write_bytes(Path("one.ts").read_bytes() + Path("two.ts").read_bytes())
        self.assertRegex(redact("--mode", "fill", "both.ts"), "(?s)size changes.*go back")
        [video] = probe("both.redacted.ts")["streams"]
        frames = frames_of("both.redacted.ts", (video["width"], video["height"]))
        self.assertEqual(len(frames), 16)
        for frame in frames:
            self.assert_filled(cv2.resize(frame, (160, 120)))

    def test_cover_reaches_a_second_each_way_and_the_report_shows_its_ends(self):
        blank = np.full_like(portrait(), 128)
        for index in range(21):
            cv2.imwrite(f"{index}.png", portrait() if index == 10 else blank)
        ffmpeg(f"-r 4 -i %d.png {H264} clip.mp4")
        name = "<b>&\"'.mp4"
        redact("--mode", "fill", "--report", "report.html", "clip.mp4", "-o", name)
        os.rename(name, "out.mp4")
        covered = [frame[FACE].max() < 24 for frame in frames_of("out.mp4")]
        self.assertEqual(covered, [6 <= index <= 14 for index in range(21)])

        page = Path("report.html").read_text("utf-8")
        self.assertNotIn("<b>", page)
        self.assertIn("&lt;b&gt;&amp;&quot;", page)
        self.assertRegex(page, r"<td>face 1<td[^>]*>\d+%<td>0:01\.5<td>0:03\.5")
        figures = re.findall(r'base64,([^"]+)"><figcaption[^>]*>(.*?)<', page)
        for edge in ("before the cover of face 1 begins", "after the cover of face 1 ends"):
            [data] = [data for data, caption in figures if edge in caption]
            picture = cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), 1)
            self.assertLess(cv2.absdiff(picture, blank).max(), 8)


if __name__ == "__main__":
    redacting.main()
