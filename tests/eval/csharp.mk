EVALS += eval-csharp
.PHONY: eval-csharp

eval-csharp: all need-checkouts
	$(PYTHON) tests/eval/noise.py $(CHECKOUTS) jellyfin/jellyfin \
		--head c3ed1407ca698b0905de99da87b67415e6a62dbd
	$(PYTHON) tests/eval/noise.py $(CHECKOUTS) Kareadita/Kavita \
		--head ed7e9d4a6e85c2ec04803ca86fb3d2b5ca15581a
	$(PYTHON) tests/eval/real_flaws.py $(CHECKOUTS) --cases real_flaws_csharp.jsonl --only backwards
