"""More command lines of filters and tools for the parity run. DATA stands for the file."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.dataset import Dataset

COLUMNS, ROWS = "weka.filters.unsupervised.attribute", "weka.filters.unsupervised.instance"
BY_CLASS = "weka.filters.supervised.instance"
WORDS, NGRAMS = f"{COLUMNS}.StringToWordVector", "weka.core.tokenizers.NGramTokenizer"
J48 = "-W weka.classifiers.trees.J48"

ANY = [
    f"MultiFilter -F '{COLUMNS}.RemoveType -T date' -F {ROWS}.Randomize -F {COLUMNS}.Center -S 3",
    f"{ROWS}.Resample -Z 60 -S 5",
    f"{ROWS}.Resample -Z 33 -no-replacement -V",
    "RemoveByName -E '.*[ae].' -c last",
    "RemoveType -T numeric -c last",
    "Reorder -R last-2,1",
    "NonSparseToSparse",
    "SparseToNonSparse",
    "RemoveWithValues -S 20 -L 1 -M -H",
    "ClassBalancer -c last",
    "weka.filters.supervised.attribute.NominalToBinary -c last",
    "ClassAssigner -C first",
    "ArffSaver",
]
LABELS = [
    f"{BY_CLASS}.Resample -c last -B 1 -Z 120",
    "SpreadSubsample -c last -M 1.5 -W",
    f"{BY_CLASS}.Resample -c last -B 0.3 -Z 70 -no-replacement",
    f"MultiFilter -F {COLUMNS}.NominalToString -F {COLUMNS}.StringToNominal",
]
TEXTS = [
    f"{WORDS} -c last",
    f"{WORDS} -C -T -I -N 1 -L -W 300 -M 3 -O -P w_ -c last",
    f"{WORDS} -I -N 2 -W 200 -P w_ -tokenizer '{NGRAMS} -min 2 -max 3 -delimiters \\W'",
    f"{WORDS} -W 50 -P w_ -tokenizer 'weka.core.tokenizers.WordTokenizer -delimiters \" .\"'",
    f"{WORDS} -L -C -P w_ -tokenizer weka.core.tokenizers.AlphabeticTokenizer -c last",
]
ON_TEXTS = [
    f"-F '{WORDS} -C -P w_' -W weka.classifiers.bayes.NaiveBayesMultinomial",
    f"-F '{WORDS} -W 30 -P w_' {J48}",
    f"-F '{WORDS} -W 30 -P w_' -W weka.classifiers.trees.RandomTree",
]
ON_LABELS = [
    f"-F '{BY_CLASS}.Resample -B 1' {J48}",
    f"-F '{BY_CLASS}.SpreadSubsample -M 1' -W weka.classifiers.bayes.NaiveBayes",
    f"-F 'weka.filters.MultiFilter -F {COLUMNS}.ReplaceMissingValues -F {ROWS}.Resample' {J48}",
    f"-F '{ROWS}.RemovePercentage -P 20' -W weka.classifiers.lazy.IBk",
]


def filter_lines(data: Dataset, most: int | None) -> Iterator[str]:
    """With `most`, only so many lines of each list."""
    has_texts = any(attribute.type == "string" for attribute in data.attributes)
    labelled = data.class_attribute.is_nominal and not np.isnan(data.target).any()
    # WEKA's MultiFilter fails on strings that Randomize has shuffled.
    lines = ANY[has_texts:][:most] + LABELS[:most] * labelled + TEXTS * has_texts
    inside = ON_TEXTS if has_texts else ON_LABELS[:most] * labelled
    if not has_texts:
        lines += ["AddClassification -c last -classification -distribution -error"]
        if not np.isnan(data.cells).any() and not most:
            lines.append("LibSVMSaver")
    yield from (f"{line} -i DATA" for line in lines)
    yield from (f"FilteredClassifier -t DATA -x 3 {line}" for line in inside)
    yield from ("Instances append DATA DATA", "Instances randomize 4 DATA")[:most]
