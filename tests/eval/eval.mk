# Accuracy on real projects; see docs/accuracy.md. CHECKOUTS is a folder of clones, each under its
# project's name. Other makefiles add their targets to EVALS.

SCRIPTED_EVALS := eval-noise eval-mended eval-must-fire eval-recall eval-scaling eval-peers
EVALS += $(SCRIPTED_EVALS)
.PHONY: eval need-checkouts $(SCRIPTED_EVALS)

eval: all need-checkouts ## measure accuracy on the clones in CHECKOUTS=folder
	@set -e; for target in $(EVALS); do $(MAKE) $$target; done

need-checkouts:
	@test -d "$(CHECKOUTS)" || { echo "set CHECKOUTS to a folder of clones; see docs/accuracy.md"; exit 2; }

$(SCRIPTED_EVALS): eval-%: all need-checkouts
	$(PYTHON) tests/eval/$(subst -,_,$*).py $(CHECKOUTS)
