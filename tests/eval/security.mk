EVALS += eval-real-flaws eval-security
.PHONY: eval-real-flaws eval-security

eval-real-flaws: all need-checkouts
	$(PYTHON) tests/eval/real_flaws.py $(CHECKOUTS) --semgrep-rules="$(SEMGREP_RULES)"
	$(PYTHON) tests/eval/real_flaws.py $(CHECKOUTS) --cases fresh_flaws.jsonl --only backwards
	$(PYTHON) tests/eval/real_flaws.py $(CHECKOUTS) --cases unseen_flaws.jsonl

eval-security: all need-checkouts
	$(PYTHON) tests/eval/owasp_benchmark.py $(CHECKOUTS)
	$(PYTHON) tests/eval/vulnerable_apps.py $(CHECKOUTS)
