EVALS += eval-behavior
.PHONY: eval-behavior
eval-behavior: all need-checkouts
	$(PYTHON) tests/eval/behavior.py $(CHECKOUTS)
