"""What `compat=weka` changes in RIPPER."""

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.folds import shuffled
from mlcli.core.order_kernel import weka_order
from mlcli.core.random_kernel import Random
from mlcli.learners.weka_text import RowSeeds


def jrip_start(data: Dataset, seed: int) -> tuple[Random, Ints]:
    """JRip's generator, and its order of the classes: by weight, with ties at random."""
    random = RowSeeds(data).generator(seed)
    classes = shuffled(len(data.class_attribute.values), Random(random.raw()))
    return random, classes[weka_order(data.class_weights()[classes])]
