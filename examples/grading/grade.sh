#!/bin/sh
# Grade a folder of models and prediction files into a gradebook.
# usage: grade.sh TEST_FILE FOLDER GRADEBOOK.csv [REQUIREMENT]
set -u
test_file=$1 folder=$2 gradebook=$3 requirement=${4:-accuracy>=0.7}

mlcli grade "$test_file" "$folder" --require "$requirement" --format csv > "$gradebook.part"
status=$?

# Status 3 only says that somebody failed; the gradebook is whole.
if [ $status -ne 0 ] && [ $status -ne 3 ]; then
    rm -f "$gradebook.part"
    exit $status
fi
mv "$gradebook.part" "$gradebook"
