"""The answers of WEKA's RandomTree and REPTree, to the last bit, which decides ties."""

# mypy: disable-error-code="valid-type, no-any-return"
import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.walk_kernel import Walker
else:
    from mlcli.learners.tree.walk_kernel import Walker


def add_nested_answers(
    tree: Walker,
    rows: cython.const[cython.int][::1],
    places: cython.const[cython.int][::1],
    out: cython.double[:, ::1],
    only_leaves: cython.bint,
) -> None:
    """As `Walker.add_probabilities` and `add_means`, with the sums in WEKA's order.

    A node that shares a row out answers with the sum of each branch's share times its answer.
    """
    levels: cython.int = 1
    level_end: cython.int = 1
    while level_end < tree.attribute.shape[0]:
        levels, level_end = levels + 1, tree.first[level_end]
    has_classes: cython.bint = tree.tally_label.shape[0] > 0
    # For each fork above: the branch that is being walked, the last, and the sum so far.
    taken: cython.int[::1] = np.empty(levels, np.int32)
    last: cython.int[::1] = np.empty(levels, np.int32)
    sums: cython.double[:, ::1] = np.zeros((levels, out.shape[1]))
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    forks: cython.int
    node: cython.int
    child: cython.int
    value: cython.double
    with cython.nogil:
        for i in range(rows.shape[0]):
            node, forks = 0, 0
            if tree.is_sparse:
                tree.spread_row(rows[i], True)
            while True:
                while tree.attribute[node] >= 0:
                    value = tree.value(node, rows[i])
                    if value != value:
                        taken[forks], last[forks] = tree.first[node], tree.first[node + 1] - 1
                        child, forks = tree.first[node], forks + 1
                    else:
                        child = tree.follow(node, value)
                    if child < 0:
                        break
                    node = child
                if not has_classes:
                    sums[forks, 0] = tree.answer[node]
                elif tree.attribute[node] < 0 or not only_leaves:
                    for j in range(tree.tally_start[node], tree.tally_start[node + 1]):
                        sums[forks, tree.tally_label[j]] = tree.tally_weight[j] / tree.weight[node]
                while forks:
                    for j in range(out.shape[1]):
                        sums[forks - 1, j] += tree.share[taken[forks - 1]] * sums[forks, j]
                        sums[forks, j] = 0
                    if taken[forks - 1] < last[forks - 1]:
                        break
                    forks -= 1
                if not forks:
                    break
                taken[forks - 1] += 1
                node = taken[forks - 1]
            for j in range(out.shape[1]):
                out[places[i], j] += sums[0, j]
                sums[0, j] = 0
            if tree.is_sparse:
                tree.spread_row(rows[i], False)
