EVALS += eval-kotlin
.PHONY: eval-kotlin

eval-kotlin: all need-checkouts
	$(PYTHON) tests/eval/noise.py $(CHECKOUTS) gotson/komga \
		--head cba53ed3750fcc7b333293e093a6bfaa6afa3a26
	$(PYTHON) tests/eval/noise.py $(CHECKOUTS) dzikoysk/reposilite \
		--head f14b0022ff666751de3bcc4c613c6fd150c7df66
	$(PYTHON) tests/eval/real_flaws.py $(CHECKOUTS) --cases real_flaws_kotlin.jsonl --only backwards
