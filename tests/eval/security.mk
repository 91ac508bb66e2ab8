EVALS += eval-security
.PHONY: eval-security

eval-security: all need-checkouts
	$(PYTHON) tests/eval/owasp_benchmark.py $(CHECKOUTS)
	$(PYTHON) tests/eval/vulnerable_apps.py $(CHECKOUTS)
