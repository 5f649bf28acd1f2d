"""No frame of a real clip leaves clear a face that is detected just before and just after it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile

CLIP = os.path.join(os.environ['DETECT_TEST_SAMPLES'], 'Megamind.avi')
WIDTH, HEIGHT = 720, 528
LONGEST_GAP = 5
PATIENCE = 240  # seconds


def run_clip(properties):
    """Returns each frame's boxes, and the frames with what is hidden in black."""
    with tempfile.NamedTemporaryFile('r') as lines:
        video = subprocess.run(
            ['gst-launch-1.0', '-q', 'filesrc', 'location=' + CLIP,
             *'! decodebin ! cudahaar ! videoconvert ! video/x-raw,format=GRAY8 ! tee name=t'
             ' ! queue ! detectjson ! filesink'.split(), 'location=' + lines.name,
             *f't. ! queue ! overlay mode=fill {properties} ! fdsink'.split()],
            check=True, stdout=subprocess.PIPE, timeout=PATIENCE).stdout
        return [[(o['x'], o['y'], o['x'] + o['w'], o['y'] + o['h'])
                 for o in json.loads(line)['objects']] for line in lines], video


def area(box):
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def is_same_face(a, b):
    shared = area([*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])])
    return shared > 0.3 * (area(a) + area(b) - shared)


def missed_faces(boxes):
    """Yields a frame and the face's place there, between the detections around it."""
    for first, faces in enumerate(boxes):
        for before in faces:
            for last in range(first + 1, min(first + LONGEST_GAP + 2, len(boxes))):
                again = [box for box in boxes[last] if is_same_face(before, box)]
                for after in again:
                    for frame in range(first + 1, last):
                        part = (frame - first) / (last - first)
                        yield frame, [round(a + (b - a) * part) for a, b in zip(before, after)]
                if again:
                    break


def is_hidden(video, frame, box):
    rows = ((frame * HEIGHT + y) * WIDTH for y in range(box[1], box[3]))
    return all(video.count(0, row + box[0], row + box[2]) == box[2] - box[0] for row in rows)


def main():
    if not (os.path.exists(CLIP) and shutil.which('gst-inspect-1.0') and
            subprocess.run(['gst-inspect-1.0', '--exists', 'avdec_mpeg4'],
                           timeout=PATIENCE).returncode == 0):
        print('SKIP: needs Megamind.avi and gst-libav')
        return 77
    boxes, video = run_clip(' '.join(sys.argv[1:]))
    missed = list(missed_faces(boxes))
    found = [(frame, box) for frame, faces in enumerate(boxes) for box in faces]
    clear = [face for face in found + missed if not is_hidden(video, *face)]
    hidden_share = video.count(0) / len(video)
    print(f'{len(found)} found, {len(missed)} missed, {len(clear)} left clear, '
          f'{hidden_share:.0%} of all pixels hidden')
    assert len(video) == len(boxes) * WIDTH * HEIGHT
    assert len(missed) > 10 and hidden_share < 0.6
    assert not clear, clear
    return 0


if __name__ == '__main__':
    sys.exit(main())
