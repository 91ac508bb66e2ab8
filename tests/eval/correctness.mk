EVALS += eval-correctness
.PHONY: eval-correctness

eval-correctness: all need-checkouts
	$(PYTHON) tests/eval/correctness.py $(CHECKOUTS) --bugs more_bugs.jsonl --only recall
	$(PYTHON) tests/eval/correctness.py $(CHECKOUTS) --bugs fresh_bugs.jsonl --only recall
	$(PYTHON) tests/eval/correctness.py $(CHECKOUTS) --bugs unseen_bugs.jsonl --only recall
	$(PYTHON) tests/eval/correctness.py $(CHECKOUTS)
	$(PYTHON) tests/eval/planted_bugs.py $(CHECKOUTS)
