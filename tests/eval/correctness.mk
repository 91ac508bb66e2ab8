EVALS += eval-correctness
.PHONY: eval-correctness

eval-correctness: all need-checkouts
	$(PYTHON) tests/eval/correctness.py $(CHECKOUTS)
