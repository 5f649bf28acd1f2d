"""The CLEAR MOT and identity measures, as MOTChallenge defines them."""

from collections import Counter
from typing import Any, NamedTuple

from motchallenge import Box, Label, overlap
from scipy.optimize import linear_sum_assignment

MIN_OVERLAP = 0.5

Frames = dict[int, list[Label]]
Pair = tuple[int, int]  # a true identity and a track
Point = tuple[float, float]


class Score(NamedTuple):
    mota: float
    idf1: float
    false_boxes: int
    misses: int
    switches: int


def tracks_of(records: list[Any]) -> Frames:
    """The boxes that have a track, from the lines of detectjson."""
    return {
        record["frame"]: [
            Label(found["track"], Box(*(found[key] for key in "xywh")), found["confidence"])
            for found in record["objects"] if "track" in found
        ]
        for record in records
    }


def describe(result: Score) -> str:
    return (f"MOTA {result.mota:.1f}, IDF1 {result.idf1:.1f}: {result.false_boxes} false boxes, "
            f"{result.misses} misses, {result.switches} switches")


def best_pairs(gains: dict[Pair, float]) -> list[Pair]:
    """The one-to-one pairs with the greatest total gain."""
    if not gains:
        return []
    rows = sorted({row for row, _ in gains})
    columns = sorted({column for _, column in gains})
    matrix = [[gains.get((row, column), 0.0) for column in columns] for row in rows]
    chosen = zip(*linear_sum_assignment(matrix, maximize=True))
    return [(rows[i], columns[j]) for i, j in chosen if matrix[i][j] > 0]


def match_frame(overlaps: dict[Pair, float], last_track: dict[int, int]) -> dict[int, int]:
    """Keeps the earlier pairs that still overlap, then makes as many others as can be."""
    matches: dict[int, int] = {}
    for identity, track in overlaps:
        if last_track.get(identity) == track and track not in matches.values():
            matches[identity] = track
    matches.update(best_pairs({
        (identity, track): len(overlaps) + value
        for (identity, track), value in overlaps.items()
        if identity not in matches and track not in matches.values()
    }))
    return matches


def score(truth: Frames, tracks: Frames) -> Score:
    last_track: dict[int, int] = {}
    together: Counter[Pair] = Counter()
    hits = switches = 0
    for frame in sorted(truth):
        overlaps = {
            (true.identity, found.identity): value
            for true in truth[frame]
            for found in tracks.get(frame, [])
            if (value := overlap(true.box, found.box)) >= MIN_OVERLAP
        }
        together.update(overlaps.keys())
        matches = match_frame(overlaps, last_track)
        hits += len(matches)
        switches += sum(last_track.get(key, track) != track for key, track in matches.items())
        last_track.update(matches)

    n_true, n_found = (sum(map(len, frames.values())) for frames in (truth, tracks))
    identity_hits = sum(together[pair] for pair in best_pairs(dict(together)))
    errors = (n_found - hits, n_true - hits, switches)
    return Score(100 - 100 * sum(errors) / n_true, 200 * identity_hits / (n_true + n_found),
                 *errors)


def is_right_of(start: Point, end: Point, point: Point) -> bool:
    return ((end[0] - start[0]) * (point[1] - start[1])
            > (end[1] - start[1]) * (point[0] - start[0]))


def crossings(truth: Frames, start: Point, end: Point, height: int) -> tuple[int, int]:
    """How often the middle of a bottom edge goes in and out, with no dead band."""
    places: dict[int, Point] = {}
    directions: Counter[bool] = Counter()
    for frame in sorted(truth):
        for identity, box, _ in truth[frame]:
            place = (box.x + box.w / 2, min(box.y + box.h, height - 0.5))
            last = places.get(identity, place)
            places[identity] = place
            if (is_right_of(start, end, last) != is_right_of(start, end, place)
                    and is_right_of(last, place, start) != is_right_of(last, place, end)):
                directions[is_right_of(start, end, place)] += 1
    return directions[True], directions[False]
