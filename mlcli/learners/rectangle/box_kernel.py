"""The loops of the rectangle learner."""

# mypy: disable-error-code="valid-type"
import cython

LEAF_SIZE = 16


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _within(
    inner: cython.const[cython.double][:, ::1],
    i: cython.Py_ssize_t,
    outer: cython.const[cython.double][:, ::1],
    o: cython.Py_ssize_t,
) -> cython.bint:
    face: cython.Py_ssize_t
    for face in range(inner.shape[1]):
        if inner[i, face] > outer[o, face]:
            return False
    return True


def count_covered(
    faces: cython.const[cython.double][:, ::1],
    tree: cython.const[cython.double][:, ::1],
    boxes: cython.const[cython.double][:, ::1],
    enough: cython.int,
    counts: cython.int[::1],
) -> None:
    """For each box, count the lines of `faces` within it, stopping at `enough`.

    Node k of `tree` has the children 2k and 2k + 1, and its second half are the leaves.
    """
    leaves: cython.Py_ssize_t = tree.shape[0] // 2
    size: cython.Py_ssize_t = LEAF_SIZE
    box: cython.Py_ssize_t
    node: cython.Py_ssize_t
    first: cython.Py_ssize_t
    line: cython.Py_ssize_t
    with cython.nogil:
        for box in range(boxes.shape[0]):
            node = 1
            while node and counts[box] < enough:
                if _within(tree, node, boxes, box):
                    if node < leaves:
                        node *= 2
                        continue
                    first = (node - leaves) * size
                    for line in range(first, min(first + size, faces.shape[0])):
                        counts[box] += _within(faces, line, boxes, box)
                while node & 1:
                    node >>= 1
                if node:
                    node += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _shift(
    order: cython.const[cython.int][:, ::1],
    dimension: cython.Py_ssize_t,
    old: cython.int,
    new: cython.int,
    upward: cython.int,
    outside: cython.int[::1],
) -> cython.void:
    """Move a face from one place in the order to another; moving up adds `upward` to a row."""
    place: cython.int
    for place in range(min(old, new), max(old, new)):
        outside[order[dimension, place]] += upward if new > old else -upward


def climb(
    order: cython.const[cython.int][:, ::1],
    ends_value: cython.const[cython.uchar][:, ::1],
    known: cython.const[cython.int][::1],
    gains: cython.const[cython.double][::1],
    slack: cython.double,
    rounds: cython.int,
    start: cython.int[::1],
    end: cython.int[::1],
    outside: cython.int[::1],
) -> None:
    """Raise the total gain of the rows in a box, giving each dimension its best interval in turn.

    In dimension j the box holds `order[j, start[j]:end[j]]`, and the rows past `known[j]`, which
    have no value. `outside` counts the dimensions in which each row is left out.
    """
    dimensions: cython.Py_ssize_t = order.shape[0]
    settled: cython.Py_ssize_t = 0
    step: cython.Py_ssize_t
    j: cython.Py_ssize_t
    place: cython.int
    row: cython.int
    held: cython.int
    run_start: cython.int
    best_start: cython.int
    best_end: cython.int
    gain: cython.double
    current: cython.double
    run: cython.double
    best: cython.double
    with cython.nogil:
        for step in range(rounds * dimensions):
            j = step % dimensions
            current, run, best = 0.0, 0.0, -1e300
            run_start, best_start, best_end = 0, 0, 0
            for place in range(known[j]):
                row = order[j, place]
                held = (place >= start[j]) & (place < end[j])
                gain = gains[row] * (outside[row] + held == 1)
                current += gain * held
                run += gain
                if ends_value[j, place]:
                    if run > best or (run == best and run_start == best_start):
                        best, best_start, best_end = run, run_start, place + 1
                    if run < 0:
                        run, run_start = 0.0, place + 1
            if best > current + slack:
                _shift(order, j, start[j], best_start, 1, outside)
                _shift(order, j, end[j], best_end, -1, outside)
                start[j], end[j], settled = best_start, best_end, 0
            settled += 1
            if settled == dimensions:
                break


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _distance(
    points: cython.const[cython.double][:, ::1],
    row: cython.Py_ssize_t,
    boxes: cython.const[cython.double][:, :, ::1],
    box: cython.Py_ssize_t,
    units: cython.const[cython.double][::1],
) -> cython.double:
    """Squared, and 0 inside. Comparisons with a missing value fail, so it adds nothing."""
    total: cython.double = 0
    gap: cython.double
    j: cython.Py_ssize_t
    for j in range(points.shape[1]):
        gap = max(boxes[box, 0, j] - points[row, j], points[row, j] - boxes[box, 1, j]) / units[j]
        total += gap * gap if gap > 0 else 0.0
    return total


def nearest_boxes(
    points: cython.const[cython.double][:, ::1],
    hypotheses: cython.const[cython.double][:, :, ::1],
    cores: cython.const[cython.double][:, :, ::1],
    centres: cython.const[cython.double][:, :, ::1],
    units: cython.const[cython.double][::1],
    nearest: cython.int[::1],
) -> None:
    """Each row's nearest hypothesis; among equals, the nearest core, and then centre."""
    row: cython.Py_ssize_t
    box: cython.int
    best: cython.int
    least: cython.double
    distance: cython.double
    lead: cython.double
    with cython.nogil:
        for row in range(points.shape[0]):
            best, least = 0, _distance(points, row, hypotheses, 0, units)
            for box in range(1, hypotheses.shape[0]):
                distance = _distance(points, row, hypotheses, box, units)
                lead = least - distance
                if lead == 0:
                    lead = _distance(points, row, cores, best, units)
                    lead -= _distance(points, row, cores, box, units)
                if lead == 0:
                    lead = _distance(points, row, centres, best, units)
                    lead -= _distance(points, row, centres, box, units)
                if lead > 0:
                    best, least = box, distance
            nearest[row] = best
