# The lecture's lab: where does the stress fall in an English word?
# `make -j` writes everything into out/words/. For your own data: make DATA=mine.csv
MLCLI ?= mlcli
DATA ?= @words
OUT ?= out/$(basename $(notdir $(DATA:@%=%)))

# A bundled set is no file, so there is nothing for make to watch.
SOURCE := $(filter-out @%,$(DATA))
PARTS := $(OUT)/data.train.arff $(OUT)/data.validation.arff $(OUT)/data.test.arff
HELD_OUT := --validation $(OUT)/data.validation.arff --test $(OUT)/data.test.arff
SECTIONS := info rank unpruned pruned sweep compare

unpruned_LEARNER := id3
pruned_LEARNER := id3:prune=validation

.DELETE_ON_ERROR:
.PHONY: all clean

all: $(OUT)/report.md

$(OUT)/report.md: $(SECTIONS:%=$(OUT)/%.md)
	for part in $(SECTIONS); do printf '## %s\n\n' $$part; cat $(OUT)/$$part.md; echo; done > $@

$(OUT)/data.arff: $(SOURCE)
	mkdir -p $(OUT)
	$(MLCLI) convert $(DATA) $@

$(OUT)/info.md: $(OUT)/data.arff
	$(MLCLI) info $< --format markdown > $@

# One run writes all three parts. A pattern rule tells every version of make so.
$(OUT)/%.train.arff $(OUT)/%.validation.arff $(OUT)/%.test.arff: $(OUT)/%.arff
	$(MLCLI) split $< --ratios 50/25/25 -o $(OUT)/$*

$(OUT)/rank.md: $(OUT)/data.train.arff
	$(MLCLI) rank $< --format markdown > $@

$(OUT)/unpruned.md $(OUT)/pruned.md: $(OUT)/%.md: $(PARTS)
	$(MLCLI) train $< -l $($*_LEARNER) $(HELD_OUT) -o $(OUT)/$*.model --format markdown > $@

$(OUT)/sweep.md: $(PARTS)
	$(MLCLI) tune $< -l knn --vary k=1..15:2 $(HELD_OUT) \
		--report $(OUT)/sweep.html --format markdown > $@

$(OUT)/compare.md: $(OUT)/data.train.arff
	$(MLCLI) compare $< -l tree -l id3 -l knn:k=5 -l bayes --repeats 1 --format markdown > $@

clean:
	rm -rf $(OUT)
