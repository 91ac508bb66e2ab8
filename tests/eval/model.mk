# See "Measure your model" in docs/model.md. `make eval` leaves out eval-model, which costs money.

EVALS += eval-model-context
.PHONY: eval-model eval-model-context

eval-model: all need-checkouts ## measure the model of CONFIG=file on real bugs; CASES=10 for a sample
	@test -f "$(CONFIG)" || { echo "set CONFIG to a settings file that has a model"; exit 2; }
	$(PYTHON) tests/eval/model.py $(CHECKOUTS) $(CONFIG) $(if $(CASES),--cases $(CASES))

eval-model-context: all need-checkouts
	$(PYTHON) tests/eval/model_context.py $(CHECKOUTS)
