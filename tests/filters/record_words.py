"""Records WEKA's StringToWordVector in words_weka.json. Give it the words that start WEKA."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NGRAMS = "weka.core.tokenizers.NGramTokenizer -min 1 -max 2"
CASES = {
    "compat=weka,lowercase=false": [],
    "compat=weka,top=2,value=count": ["-L", "-W", "2", "-C"],
    "compat=weka,min_rows=2,value=idf": ["-L", "-M", "2", "-I"],
    "compat=weka,top=4,value=tfidf,log=true,length=mean": shlex.split("-L -W 4 -C -I -T -N 1"),
    "compat=weka,ngrams=2,top=5": ["-L", "-W", "5", "-tokenizer", NGRAMS],
}

if __name__ == "__main__":
    command = [*sys.argv[1:], "weka.filters.unsupervised.attribute.StringToWordVector"]
    command += ["-i", str(HERE / "notes.arff"), "-c", "last", "-decimal", "12"]
    recorded = {
        options: subprocess.check_output([*command, *flags], text=True).partition("\n\n")[2]
        for options, flags in CASES.items()
    }
    (HERE / "words_weka.json").write_text(json.dumps(recorded, indent=1) + "\n")
