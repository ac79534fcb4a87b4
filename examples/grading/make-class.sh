#!/bin/sh
# Invent a class to try grade.sh on: task.test.arff and handed-in/, with the usual accidents.
set -eu
mlcli split @vote --ratios 70/30 -o task
mkdir -p handed-in

mlcli train task.train.arff -l logistic -o handed-in/ada.model > /dev/null
mlcli train task.train.arff -l majority -o handed-in/ben.model > /dev/null
mlcli train task.train.arff -l bayes -o cleo.model > /dev/null
mlcli predict cleo.model task.test.arff -o handed-in/cleo.csv

cp handed-in/ada.model handed-in/dan.model                    # a copy
head -n 66  handed-in/cleo.csv > handed-in/eve.csv            # half of the rows
head -c 300 cleo.model > handed-in/finn.model                 # an upload cut short
mlcli train @iris -o handed-in/gus.model > /dev/null          # last week's exercise
