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

# Applications of real_flaws.jsonl: the five that eval-noise has too, and the five with most flaws.
EVALS += eval-security-noise
.PHONY: eval-security-noise
eval-security-noise: all need-checkouts
	$(PYTHON) tests/eval/noise.py $(CHECKOUTS) FreshRSS/FreshRSS advplyr/audiobookshelf miniflux/v2 \
		navidrome/navidrome traccar/traccar dgtlmoon/changedetection.io gogs/gogs \
		kanboard/kanboard owen2345/camaleon-cms pyload/pyload --agents security
