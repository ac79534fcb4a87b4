# A lab written for WEKA. It gives the same results.txt under both of these:
#
#   make WEKA='java -cp weka.jar'
#   make WEKA='mlcli weka'
#
# Run `make clean` between them. Newer Java versions need more flags; see docs/weka.md.

WEKA = mlcli weka
DATA = ../../datasets
OUT = out

J48 = weka.classifiers.trees.J48
IBK = weka.classifiers.lazy.IBk
FOLDS = weka.filters.supervised.instance.StratifiedRemoveFolds -c last -N 4 -F 1 -S 1

# The last match of each pattern is the held-out figure; the first is the training set's.
ACCURACY = awk '/^Correctly Classified Instances/ { value = $$5 } END { print value }'
F_MEASURE = awk '/^Weighted Avg./ { value = $$7 } END { print value }'

.DELETE_ON_ERROR:
.PHONY: all clean

all: $(OUT)/results.txt
	@cat $<

$(OUT)/results.txt: $(addprefix $(OUT)/,pruning.txt neighbours.txt test.txt ranking.txt regression.txt)
	cat $^ > $@

$(OUT):
	mkdir -p $@

$(OUT)/train.arff: | $(OUT)
	$(WEKA) $(FOLDS) -V -i $(DATA)/credit-g.arff -o $@

$(OUT)/test.arff: | $(OUT)
	$(WEKA) $(FOLDS) -i $(DATA)/credit-g.arff -o $@

$(OUT)/j48-%.report: $(OUT)/train.arff
	$(WEKA) $(J48) -C $* -t $< -d $(OUT)/j48-$*.model > $@

$(OUT)/ibk-%.report: $(OUT)/train.arff
	$(WEKA) $(IBK) -K $* -t $< -x 5 -v -o > $@

$(OUT)/pruning.txt: $(OUT)/j48-0.05.report $(OUT)/j48-0.25.report
	for report in $^; do \
	  echo "$$(basename $$report .report):" \
	    "size $$(grep 'Size of the tree' $$report | cut -f2)," \
	    "accuracy $$($(ACCURACY) $$report)"; \
	done > $@

$(OUT)/neighbours.txt: $(OUT)/ibk-1.report $(OUT)/ibk-9.report
	for report in $^; do \
	  echo "$$(basename $$report .report):" \
	    "correct $$(grep '^Correctly' $$report | cut -c38-46 | tr -d ' ')," \
	    "F-measure $$($(F_MEASURE) $$report)"; \
	done > $@

$(OUT)/test.txt: $(OUT)/j48-0.25.report $(OUT)/test.arff
	$(WEKA) $(J48) -l $(OUT)/j48-0.25.model -T $(OUT)/test.arff -o | grep -A4 '=== Confusion' > $@
	$(WEKA) $(J48) -l $(OUT)/j48-0.25.model -T $(OUT)/test.arff -p 0 | grep -c ' + ' | sed 's/^/mistakes: /' >> $@

$(OUT)/ranking.txt: $(OUT)/train.arff
	$(WEKA) weka.attributeSelection.InfoGainAttributeEval -i $< | grep '^Selected' > $@

$(OUT)/regression.txt: | $(OUT)
	$(WEKA) weka.classifiers.functions.LinearRegression -t $(DATA)/cpu.arff -v \
	  | grep -e '^Correlation coefficient' -e '^Root mean squared error' > $@

clean:
	rm -rf $(OUT)
